// AIM's filters. Its authors' are for non-profit use only, so these are learned afresh: the leading
// principal components of random patches, rotated by FastICA (Hyvarinen 1999).

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cstdint>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/random.h"
#include "classical/methods.h"
#include "fit/classical_fit.h"
#include "fovea/image.h"

namespace fovea::classical {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Patches = Eigen::Matrix<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic>;  // One a column.

constexpr Index kPatches = 100'000;
constexpr Index kBlock = 1000;
constexpr Index kLength = Index{3} * kAimPatch * kAimPatch;

Patches draw_patches(std::span<const TrainingImage> images, int threads) {
  Patches patches(kLength, kPatches);
  parallel_for(images.size(), threads, [&](std::size_t i) {
    const Stimulus& stimulus = *images[i].stimulus;
    Size size = aim_input_size(stimulus.size);
    size = {std::max(size.width, kAimPatch), std::max(size.height, kAimPatch)};
    const Rgb picture = Image::open(stimulus.image).rgb(size);
    Random random(1, i);
    for (auto n = static_cast<Index>(i); n < kPatches; n += std::ssize(images)) {
      const auto left = static_cast<int>(random.below(size.width - kAimPatch + 1));
      const auto top = static_cast<int>(random.below(size.height - kAimPatch + 1));
      for (int at = 0; at < kLength; ++at) {
        patches(at, n) = picture.at(left + at % kAimPatch, top + at / kAimPatch % kAimPatch,
                                    at / (kAimPatch * kAimPatch));
      }
    }
  });
  return patches;
}

// (W W^T)^(-1/2) W
MatrixXd decorrelate(const MatrixXd& rows) {
  return Eigen::SelfAdjointEigenSolver<MatrixXd>(rows * rows.transpose()).operatorInverseSqrt() *
         rows;
}

MatrixXd fast_ica(const MatrixXd& whitened) {
  Random random(1);
  MatrixXd directions(kAimFilters, kAimFilters);
  for (double& value : directions.reshaped()) value = random.normal();
  directions = decorrelate(directions);
  for (int round = 0; round < 500; ++round) {
    const MatrixXd nonlinear = (directions * whitened).cast<float>().array().tanh().cast<double>();
    const Eigen::VectorXd derivatives = 1 - nonlinear.array().square().rowwise().mean();
    const MatrixXd next = decorrelate(nonlinear * whitened.transpose() / kPatches -
                                      derivatives.asDiagonal() * directions);
    const double agreement = next.cwiseProduct(directions).rowwise().sum().cwiseAbs().minCoeff();
    directions = next;
    if (agreement > 1 - 1e-5) break;
  }
  return directions;
}

}  // namespace

Weights fit_aim(std::span<const TrainingImage> images, int threads) {
  const Patches patches = draw_patches(images, threads);
  const Eigen::VectorXd mean = patches.cast<double>().rowwise().mean();
  const auto centred = [&](Index first) -> MatrixXd {
    return (patches.middleCols(first, kBlock).cast<double>().colwise() - mean) / 255;
  };
  MatrixXd covariance = MatrixXd::Zero(kLength, kLength);
  for (Index first = 0; first < kPatches; first += kBlock) {
    covariance.selfadjointView<Eigen::Lower>().rankUpdate(centred(first), 1.0 / kPatches);
  }
  const Eigen::SelfAdjointEigenSolver<MatrixXd> principal(covariance);  // In rising order.
  const Eigen::VectorXd variances = principal.eigenvalues().tail(kAimFilters);
  if (variances(0) < 1e-6) {
    fail(ErrorCode::invalid_argument, "the pictures are too plain for aim. Give photographs.");
  }
  const MatrixXd whitening = variances.cwiseSqrt().cwiseInverse().asDiagonal() *
                             principal.eigenvectors().rightCols(kAimFilters).transpose();
  MatrixXd whitened(kAimFilters, kPatches);
  for (Index first = 0; first < kPatches; first += kBlock) {
    whitened.middleCols(first, kBlock) = whitening * centred(first);
  }
  const Eigen::MatrixXf basis = (fast_ica(whitened) * whitening).transpose().cast<float>();
  return {{kAimBasis,
           {{kAimFilters, 3, kAimPatch, kAimPatch}, {basis.data(), basis.data() + basis.size()}}}};
}

}  // namespace fovea::classical
