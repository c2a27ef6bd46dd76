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
#include "imgproc/resample.h"

namespace fovea {
namespace {

using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr int kTerms = 5;  // Of a cosine series, to an axis.
constexpr int kSide = 32;
constexpr int kBlurs = 9;
// The gain, the old bias's weight, and the series without its constant.
constexpr int kUnknowns = 1 + kTerms * kTerms;

auto as_vector(const Map& map) {
  return Eigen::Map<const VectorXf>(map.values.data(), std::ssize(map.values));
}

struct Fit {
  VectorXf unknowns;
  double score = 0;
};

class Problem {
 public:
  Problem(const OutputStage& start, std::span<const Viewing* const> viewings)
      : viewings_(viewings) {
    expected_[0] = static_cast<float>(start.gain);
    expected_[1] = 1;
    terms_.push_back(resize(start.centre_bias, {kSide, kSide}, Interpolation::cubic));
    for (int term = 1; term < kTerms * kTerms; ++term) {
      const auto [down, across] = std::div(term, kTerms);
      Map& wave = terms_.emplace_back(Size{kSide, kSide});
      const auto cosine = [](int turns, int i) {
        return std::cos(std::numbers::pi * turns * (i + 0.5) / kSide);
      };
      for (int y = 0; y < kSide; ++y) {
        for (int x = 0; x < kSide; ++x)
          wave.at(x, y) = static_cast<float>(cosine(down, y) * cosine(across, x));
      }
      firmness_[term + 1] = 0.5F * static_cast<float>((down + across) * (down + across));
    }
    for (const Viewing* viewing : viewings) {
      const Size size = viewing->logits.size;
      const auto [place, is_new] = columns_.try_emplace(size, size.area(), kUnknowns);
      for (int i = 1; is_new && i < kUnknowns; ++i)
        place->second.col(i) = as_vector(stretched_bias(terms_[i - 1], size));
    }
  }

  [[nodiscard]] Fit solve(double sigma) const {
    std::vector<VectorXf> blurred;
    for (const Viewing* viewing : viewings_) {
      const VectorXf& logits =
          blurred.emplace_back(as_vector(blur(viewing->logits, sigma, Border::renormalise)));
      blurred.back().array() -= logits.mean();
    }
    Fit best{expected_, -std::numeric_limits<double>::infinity()};
    VectorXf step = VectorXf::Zero(kUnknowns);
    for (int round = 0; round < 30; ++round) {
      const VectorXf tried = best.unknowns + step;
      const auto [score, next] = score_and_step(tried, blurred);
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

  [[nodiscard]] Map bias(const VectorXf& unknowns) const {
    Map sum({kSide, kSide});
    for (int i = 1; i < kUnknowns; ++i) {
      Eigen::Map<VectorXf>(sum.values.data(), std::ssize(sum.values)) +=
          unknowns[i] * as_vector(terms_[i - 1]);
    }
    return sum;
  }

 private:
  [[nodiscard]] std::pair<double, VectorXf> score_and_step(
      const VectorXf& unknowns, const std::vector<VectorXf>& blurred) const {
    VectorXf slope = firmness_.cwiseProduct(expected_ - unknowns);
    MatrixXf curvature = firmness_.asDiagonal();
    double score = -0.5 * slope.dot(expected_ - unknowns);
    for (std::size_t i = 0; i < blurred.size(); ++i) {
      MatrixXf columns = columns_.at(viewings_[i]->logits.size);
      columns.col(0) = blurred[i];
      VectorXf scores = columns * unknowns;
      scores.array() -= scores.maxCoeff();
      VectorXf density = scores.array().exp();
      const auto shares = as_vector(viewings_[i]->shares);
      score += shares.dot(scores) - std::log(density.sum());
      density /= density.sum();
      const VectorXf mean = columns.transpose() * density;
      slope += columns.transpose() * shares - mean;
      curvature += columns.transpose() * density.asDiagonal() * columns - mean * mean.transpose();
    }
    return {score, curvature.llt().solve(slope)};
  }

  std::span<const Viewing* const> viewings_;
  // The prior is a Gaussian. Its firmness is in pictures, and finer terms have more.
  VectorXf expected_ = VectorXf::Zero(kUnknowns);
  VectorXf firmness_ = VectorXf::Ones(kUnknowns);
  std::vector<Map> terms_;
  std::map<Size, MatrixXf> columns_;  // What each unknown multiplies in each cell.
};

}  // namespace

OutputStage fit_stage(const OutputStage& start, std::span<const Viewing* const> viewings,
                      int threads) {
  const Problem problem(start, viewings);
  const auto sigma = [&](std::size_t i) {
    return std::min(64.0, std::max(0.5, start.blur) * std::pow(1.3, static_cast<double>(i) - 3));
  };
  std::vector<Fit> fits(kBlurs);
  parallel_for(fits.size(), threads, [&](std::size_t i) { fits[i] = problem.solve(sigma(i)); });
  const auto best = std::ranges::max_element(fits, {}, &Fit::score);

  OutputStage stage = start;
  stage.blur = sigma(best - fits.begin());
  stage.gain = best->unknowns[0];
  stage.centre_bias = problem.bias(best->unknowns);
  return stage;
}

}  // namespace fovea
