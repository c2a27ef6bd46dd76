// For one blur, the log density is linear in the other numbers, less its normaliser. The likelihood
// is therefore concave in them, and Newton's method finds its peak. Blurs are tried one by one.

#include "fit/stage_fit.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "graph/constant_folding.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr int kTerms = 5;  // Of a cosine series, to an axis.
constexpr int kSide = 32;
constexpr int kBlurs = 9;
// The gain, the old bias's weight, and the series without its constant.
constexpr int kParameters = 1 + kTerms * kTerms;

auto as_vector(const Map& map) {
  return Eigen::Map<const VectorXf>(map.values.data(), std::ssize(map.values));
}

struct Fit {
  VectorXf parameters;
  double score = 0;
};

class Problem {
 public:
  Problem(const OutputStage& start, std::span<const Observation* const> observations)
      : observations_(observations) {
    prior_mean_[0] = static_cast<float>(start.gain);
    prior_mean_[1] = 1;
    terms_.push_back(resize(start.centre_bias, {kSide, kSide}, Interpolation::cubic));
    for (int term = 1; term < kTerms * kTerms; ++term) {
      const auto [down, across] = std::div(term, kTerms);
      Map& basis = terms_.emplace_back(Size{kSide, kSide});
      const auto cosine = [](int frequency, int i) {
        return std::cos(std::numbers::pi * frequency * (i + 0.5) / kSide);
      };
      for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide; ++x)
          basis.at(x, y) = static_cast<float>(cosine(down, y) * cosine(across, x));
      }
      prior_precision_[term + 1] = 0.5F * static_cast<float>((down + across) * (down + across));
    }
    for (const Observation* observation : observations) {
      const Size size = observation->logits.size;
      const auto [place, is_new] = design_matrices_.try_emplace(size, size.area(), kParameters);
      for (int i = 1; is_new && i < kParameters; ++i)
        place->second.col(i) = as_vector(stretch_centre_bias(terms_[i - 1], size));
    }
  }

  [[nodiscard]] Fit solve(double sigma) const {
    std::vector<VectorXf> blurred;
    for (const Observation* observation : observations_) {
      const VectorXf& logits =
          blurred.emplace_back(as_vector(blur(observation->logits, sigma, Border::renormalise)));
      blurred.back().array() -= logits.mean();
    }
    Fit best{prior_mean_, -std::numeric_limits<double>::infinity()};
    VectorXf step = VectorXf::Zero(kParameters);
    for (int round = 0; round < 30; ++round) {
      const VectorXf tried = best.parameters + step;
      const auto [score, next] = newton_step(tried, blurred);
      if (!(score >= best.score)) {
        step /= 2;
        continue;
      }
      best = {tried, score};
      step = next;
      if (step.norm() < 0.02) break;
    }
    return best;
  }

  [[nodiscard]] Map bias(const VectorXf& parameters) const {
    Map sum({kSide, kSide});
    for (int i = 1; i < kParameters; ++i) {
      Eigen::Map<VectorXf>(sum.values.data(), std::ssize(sum.values)) +=
          parameters[i] * as_vector(terms_[i - 1]);
    }
    return sum;
  }

 private:
  // The log posterior, and the step from here. `hessian` is that of its negative.
  [[nodiscard]] std::pair<double, VectorXf> newton_step(
      const VectorXf& parameters, const std::vector<VectorXf>& blurred) const {
    VectorXf gradient = prior_precision_.cwiseProduct(prior_mean_ - parameters);
    MatrixXf hessian = prior_precision_.asDiagonal();
    double score = -0.5 * gradient.dot(prior_mean_ - parameters);
    for (std::size_t i = 0; i < blurred.size(); ++i) {
      MatrixXf design = design_matrices_.at(observations_[i]->logits.size);
      design.col(0) = blurred[i];
      VectorXf scores = design * parameters;
      scores.array() -= scores.maxCoeff();
      VectorXf density = scores.array().exp();
      const auto gaze = as_vector(observations_[i]->gaze);
      score += gaze.dot(scores) - std::log(density.sum());
      density /= density.sum();
      const VectorXf mean = design.transpose() * density;
      gradient += design.transpose() * gaze - mean;
      hessian += design.transpose() * density.asDiagonal() * design - mean * mean.transpose();
    }
    return {score, hessian.llt().solve(gradient)};
  }

  std::span<const Observation* const> observations_;
  // The prior is a Gaussian. Its precision is in pictures, and finer terms have more.
  VectorXf prior_mean_ = VectorXf::Zero(kParameters);
  VectorXf prior_precision_ = VectorXf::Ones(kParameters);
  std::vector<Map> terms_;
  std::map<Size, MatrixXf> design_matrices_;  // What each parameter multiplies in each cell.
};

}  // namespace

OutputStage fit_stage(const OutputStage& start, std::span<const Observation* const> observations,
                      int threads) {
  const Problem problem(start, observations);
  const auto sigma = [&](std::size_t i) {
    return std::min(64.0, std::max(0.5, start.blur) * std::pow(1.3, static_cast<double>(i) - 3));
  };
  std::vector<Fit> fits(kBlurs);
  parallel_for(fits.size(), threads, [&](std::size_t i) { fits[i] = problem.solve(sigma(i)); });
  const auto best = std::ranges::max_element(fits, {}, &Fit::score);

  OutputStage stage = start;
  stage.blur = sigma(best - fits.begin());
  stage.gain = best->parameters[0];
  stage.centre_bias = problem.bias(best->parameters);
  return stage;
}

}  // namespace fovea
