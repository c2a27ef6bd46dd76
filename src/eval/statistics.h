// Intervals and tests over pictures. They are seeded, so the same scores always give the same
// answer. No list may be empty.
#pragma once

#include <span>

#include "fovea/evaluate.h"

namespace fovea {

double sample_mean(std::span<const double> values);

// The percentile bootstrap's 95% interval for the mean, from 2,000 resamples.
Bounds bootstrap_interval(std::span<const double> values);

// The two-sided p-value of a paired permutation test, which flips the differences' signs. Up to
// 13 differences, all assignments of signs are counted. Beyond that, 9,999 are drawn.
double sign_flip_p(std::span<const double> differences);

}  // namespace fovea
