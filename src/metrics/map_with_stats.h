#pragma once

#include <cmath>
#include <cstddef>
#include <span>

#include "fovea/metric.h"
#include "fovea/raster.h"

namespace fovea {

// The statistics of values that come in parts.
class Moments {
 public:
  // Sums are taken about `guess`. The nearer it is to the mean, the less is lost to rounding.
  explicit Moments(double guess) : guess_(guess) {}
  void add(std::span<const double> values, double weight = 1);

  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double peak() const { return peak_; }
  [[nodiscard]] double mean() const { return guess_ + sum_ / count_; }
  [[nodiscard]] double deviation() const;  // Over N, not N - 1.
  [[nodiscard]] bool flat() const { return least_ == peak_; }
  [[nodiscard]] bool finite() const;

 private:
  double guess_;
  double count_ = 0;
  double least_ = 0;
  double peak_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

Moments moments_of(const Field& field);

// Turns a map's values into shares that sum to 1.
struct Shares {
  double floor;
  double scale;

  // 0 below the floor. Written with no branch, so that loops over it vectorise.
  double operator()(double value) const {
    return (value - floor + std::abs(value - floor)) * (scale / 2);
  }
};

// The shares of a map from which `floor`, at most its least value, is taken away.
Shares shares_above(double floor, const Moments& moments);

// A map at its picture's size, with the statistics that the metrics share. A flat one is all ones.
class Surface {
 public:
  explicit Surface(Field field);
  // A map as it was stored: of any size and scale, and finite.
  Surface(Field stored, Size size, Protocol protocol);

  [[nodiscard]] const Field& field() const { return field_; }
  [[nodiscard]] const Moments& moments() const { return moments_; }
  double operator[](std::size_t pixel) const { return field_.values[pixel]; }

  // For kl. If there are negative values, tuebingen lifts the map and mit cuts them off.
  [[nodiscard]] Shares shares(Protocol protocol) const;
  // For sim and ig, before which mit takes the least value away.
  [[nodiscard]] Shares stretched_shares(Protocol protocol) const;

 private:
  Field field_;
  Moments moments_;
};

// A stored map, ready to be resized: all ones if flat, and under mit lifted to have no negatives.
Field prepared(Field stored, Protocol protocol);

}  // namespace fovea
