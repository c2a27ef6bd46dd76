#include "metrics/map_with_stats.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "metrics/field.h"
#include "metrics/kernels.h"

namespace fovea {

void Moments::add(std::span<const double> values, double weight) {
  const ShiftedSums part = sum_shifted(values, shift_);
  min_ = count_ == 0 ? part.least : std::min(min_, part.least);
  max_ = count_ == 0 ? part.most : std::max(max_, part.most);
  sum_ += weight * part.sum;
  squares_ += weight * part.squares;
  count_ += weight * static_cast<double>(values.size());
}

// The least and the peak may miss a NaN, but the sum of squares cannot.
bool Moments::finite() const {
  return std::isfinite(min_) && std::isfinite(max_) && !std::isnan(squares_);
}

double Moments::stddev() const {
  return std::sqrt(std::max(0.0, squares_ - sum_ * sum_ / count_) / count_);
}

// Any value is within sqrt(N) deviations of the mean, so at worst a factor N of precision is lost.
Moments compute_moments(const Field& field) {
  Moments moments(field.values.front());
  moments.add(field.values);
  return moments;
}

Normaliser normaliser_above(double floor, const Moments& moments) {
  const double sum = (moments.mean() - floor) * moments.count();
  if (moments.flat() || !(sum > 0)) return {moments.min() - 1, 1 / moments.count()};
  return {floor, 1 / sum};
}

Field prepare_stored_map(Field stored, Protocol protocol) {
  const Moments moments = compute_moments(stored);
  if (moments.flat()) return Field(stored.size, 1);
  // Scale changes no score, but squares of extreme values would overflow or vanish.
  const int exponent = std::ilogb(std::max(-moments.min(), moments.max()));
  const int shift = std::abs(exponent) > 64 ? -exponent : 0;
  const double floor = protocol == Protocol::mit ? std::min(0.0, moments.min()) : 0;
  if (shift != 0 || floor != 0) {
    for (double& value : stored.values) value = std::ldexp(value, shift) - std::ldexp(floor, shift);
  }
  return stored;
}

MapWithStats::MapWithStats(Field field)
    : field_(std::move(field)), moments_(compute_moments(field_)) {
  if (moments_.stddev() > 0) return;
  std::ranges::fill(field_.values, 1.0);
  moments_ = compute_moments(field_);
}

MapWithStats::MapWithStats(Field stored, Size size, Protocol protocol)
    : MapWithStats(resize(prepare_stored_map(std::move(stored), protocol), size, protocol)) {}

Normaliser MapWithStats::normaliser(Protocol protocol) const {
  if (protocol == Protocol::tuebingen || moments_.min() >= 0 || moments_.max() <= 0) {
    return normaliser_above(std::min(0.0, moments_.min()), moments_);
  }
  double sum = 0;
  for (const double value : field_.values) sum += std::max(0.0, value);
  return {0, 1 / sum};
}

Normaliser MapWithStats::min_max_normaliser(Protocol protocol) const {
  return protocol == Protocol::mit ? normaliser_above(moments_.min(), moments_)
                                   : normaliser(protocol);
}

}  // namespace fovea
