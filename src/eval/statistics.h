#pragma once

#include <span>

#include "fovea/evaluate.h"

// Both are seeded, so the same scores always give the same answer. `values` is not empty.
namespace fovea {

double mean_of(std::span<const double> values);

// The percentile bootstrap's 95% interval for the mean, from 2,000 resamples.
Bounds bootstrap_interval(std::span<const double> values);

// The two-sided chance of a mean this far from 0 if each difference's sign were a coin's toss. Up
// to 13 differences, all assignments of signs are counted. Beyond that, 9,999 are drawn.
double sign_flip_p(std::span<const double> differences);

}  // namespace fovea
