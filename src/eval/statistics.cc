#include "eval/statistics.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "base/random.h"

namespace fovea {

double sample_mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Bounds bootstrap_interval(std::span<const double> values) {
  constexpr std::size_t kResamples = 2000;
  Random random(0);
  std::vector<double> means(kResamples);
  for (double& mean : means) {
    for (std::size_t i = 0; i < values.size(); ++i) mean += values[random.below(values.size())];
    mean /= static_cast<double>(values.size());
  }
  std::ranges::sort(means);
  return {means[kResamples / 40], means[kResamples - 1 - kResamples / 40]};
}

double sign_flip_p(std::span<const double> differences) {
  const bool exact = differences.size() <= 13;
  const std::uint64_t assignments = exact ? std::uint64_t{1} << differences.size() : 10'000;
  double magnitude = 0;
  for (const double difference : differences) magnitude += std::abs(difference);
  const double observed = std::abs(std::accumulate(differences.begin(), differences.end(), 0.0));

  Random random(0);
  double as_far = 1;  // Assignment 0 is the one observed.
  for (std::uint64_t assignment = 1; assignment < assignments; ++assignment) {
    std::uint64_t signs = assignment;
    double sum = 0;
    for (std::size_t i = 0; i < differences.size(); ++i, signs >>= 1U) {
      if (!exact && i % 64 == 0) signs = random.bits();
      sum += differences[i] * (1 - 2 * static_cast<double>(signs & 1U));
    }
    if (std::abs(sum) >= observed - 1e-12 * magnitude) ++as_far;
  }
  return as_far / static_cast<double>(assignments);
}

}  // namespace fovea
