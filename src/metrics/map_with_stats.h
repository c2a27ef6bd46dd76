// A map with its moments, which are computed once for all the metrics.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "fovea/metric.h"
#include "fovea/raster.h"

namespace fovea {

// The statistics of values that come in parts, by the shifted-data algorithm (Chan et al. 1983).
class Moments {
 public:
  // Sums are taken about `shift`. The nearer it is to the mean, the less is lost to rounding.
  explicit Moments(double shift) : shift_(shift) {}
  void add(std::span<const double> values, double weight = 1);

  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double min() const { return min_; }
  [[nodiscard]] double max() const { return max_; }
  [[nodiscard]] double mean() const { return shift_ + sum_ / count_; }
  [[nodiscard]] double stddev() const;  // Over N, not N - 1.
  [[nodiscard]] bool flat() const { return min_ == max_; }
  [[nodiscard]] bool finite() const;

 private:
  double shift_;
  double count_ = 0;
  double min_ = 0;
  double max_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

Moments compute_moments(const Field& field);

// Turns a map's values into probabilities that sum to 1.
struct Normaliser {
  double floor;
  double scale;

  double operator()(double value) const { return std::max(0.0, value - floor) * scale; }
};

// For a map from which `floor`, at most its least value, is taken away.
Normaliser normaliser_above(double floor, const Moments& moments);

// A map at its picture's size, with the statistics that the metrics share. A flat one is all ones.
class MapWithStats {
 public:
  explicit MapWithStats(Field field);
  // A map as it was stored: of any size and scale, and finite.
  MapWithStats(Field stored, Size size, Protocol protocol);

  [[nodiscard]] const Field& field() const { return field_; }
  [[nodiscard]] const Moments& moments() const { return moments_; }
  double operator[](std::size_t pixel) const { return field_.values[pixel]; }

  // For kl. If there are negative values, tuebingen lifts the map and mit cuts them off.
  [[nodiscard]] Normaliser normaliser(Protocol protocol) const;
  // For sim and ig, before which mit takes the least value away.
  [[nodiscard]] Normaliser min_max_normaliser(Protocol protocol) const;

 private:
  Field field_;
  Moments moments_;
};

// A stored map, ready to be resized: all ones if flat, and under mit lifted to have no negatives.
Field prepare_stored_map(Field stored, Protocol protocol);

}  // namespace fovea
