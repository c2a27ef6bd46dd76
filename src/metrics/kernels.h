// The metrics' vector loops, in double precision, compiled by Highway for each instruction set.
#pragma once

#include <span>

#include "imgproc/resample.h"
#include "metrics/map_with_stats.h"

namespace fovea {

// The sum of (a - mean_a)(b - mean_b).
double sum_of_products(std::span<const double> a, double mean_a, std::span<const double> b,
                       double mean_b);

// The sum of the lesser probability. Neither map has a value below its floor.
double histogram_intersection(std::span<const double> a, Normaliser of_a, std::span<const double> b,
                              Normaliser of_b);

// The sum of q ln(epsilon + q / (p + epsilon)).
double kl_divergence(std::span<const double> p, Normaliser of_p, std::span<const double> q,
                     Normaliser of_q);

struct ShiftedSums {
  double least;
  double most;
  double sum;      // Of the values less the shift,
  double squares;  // and of the squares of those.
};
ShiftedSums sum_shifted(std::span<const double> values, double shift);

// sum[i] += weight * values[i]
void add_scaled(double* sum, std::span<const double> values, double weight);

// own[i] = scale * (all[i] - own[i]) + weight * prior[i]
void subtract_and_mix(std::span<double> own, const double* all, double scale, const double* prior,
                      double weight);

// Filters each column. `out` has the size of the result.
void filter_columns(const Field& field, const BasicFilter<double>& down, Field& out);

// Adds `weight` to the bin of each value. Bin i covers [edges[i], edges[i + 1]), and the outer
// edges are infinite.
void add_to_histogram(std::span<double> bins, std::span<const double> edges,
                      std::span<const double> values, double weight);

// A binary search with no branch to mispredict.
inline std::size_t find_bin(std::span<const double> edges, double value) {
  std::size_t bin = 0;
  for (std::size_t span = edges.size() - 1; span > 1; span -= span / 2) {
    bin += edges[bin + span / 2] <= value ? span / 2 : 0;
  }
  return bin;
}

}  // namespace fovea
