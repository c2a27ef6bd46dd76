#include "metrics/map_with_stats.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "imgproc/simd.h"
#include "metrics/field.h"

namespace fovea {
namespace {

struct Sums {
  double least;
  double peak;
  double sum;
  double squares;
};

FOVEA_VECTORISED Sums sums_about(double guess, std::span<const double> values) {
  double least = values[0];
  double peak = values[0];
  double sum = 0;
  double squares = 0;
#pragma omp simd reduction(min : least) reduction(max : peak) reduction(+ : sum, squares)
  for (std::size_t i = 0; i < values.size(); ++i) {  // NOLINT(modernize-loop-convert): for OpenMP.
    const double value = values[i];
    least = value < least ? value : least;
    peak = value > peak ? value : peak;
    sum += value - guess;
    squares += (value - guess) * (value - guess);
  }
  return {least, peak, sum, squares};
}

}  // namespace

void Moments::add(std::span<const double> values, double weight) {
  const Sums part = sums_about(guess_, values);
  least_ = count_ == 0 ? part.least : std::min(least_, part.least);
  peak_ = count_ == 0 ? part.peak : std::max(peak_, part.peak);
  sum_ += weight * part.sum;
  squares_ += weight * part.squares;
  count_ += weight * static_cast<double>(values.size());
}

// The least and the peak may miss a NaN, but the sum of squares cannot.
bool Moments::finite() const {
  return std::isfinite(least_) && std::isfinite(peak_) && !std::isnan(squares_);
}

double Moments::deviation() const {
  return std::sqrt(std::max(0.0, squares_ - sum_ * sum_ / count_) / count_);
}

// Any value is within sqrt(N) deviations of the mean, so at worst a factor N of precision is lost.
Moments moments_of(const Field& field) {
  Moments moments(field.values.front());
  moments.add(field.values);
  return moments;
}

Shares shares_above(double floor, const Moments& moments) {
  const double sum = (moments.mean() - floor) * moments.count();
  if (moments.flat() || !(sum > 0)) return {moments.least() - 1, 1 / moments.count()};
  return {floor, 1 / sum};
}

Field prepared(Field stored, Protocol protocol) {
  const Moments moments = moments_of(stored);
  if (moments.flat()) return Field(stored.size, 1);
  // Scale changes no score, but squares of extreme values would overflow or vanish.
  const int exponent = std::ilogb(std::max(-moments.least(), moments.peak()));
  const int shift = std::abs(exponent) > 64 ? -exponent : 0;
  const double floor = protocol == Protocol::mit ? std::min(0.0, moments.least()) : 0;
  if (shift != 0 || floor != 0) {
    for (double& value : stored.values) value = std::ldexp(value, shift) - std::ldexp(floor, shift);
  }
  return stored;
}

Surface::Surface(Field field) : field_(std::move(field)), moments_(moments_of(field_)) {
  if (moments_.deviation() > 0) return;
  std::ranges::fill(field_.values, 1.0);
  moments_ = moments_of(field_);
}

Surface::Surface(Field stored, Size size, Protocol protocol)
    : Surface(resize(prepared(std::move(stored), protocol), size, protocol)) {}

Shares Surface::shares(Protocol protocol) const {
  if (protocol == Protocol::tuebingen || moments_.least() >= 0 || moments_.peak() <= 0) {
    return shares_above(std::min(0.0, moments_.least()), moments_);
  }
  double sum = 0;
  for (const double value : field_.values) sum += std::max(0.0, value);
  return {0, 1 / sum};
}

Shares Surface::stretched_shares(Protocol protocol) const {
  return protocol == Protocol::mit ? shares_above(moments_.least(), moments_) : shares(protocol);
}

}  // namespace fovea
