#include "metrics/metrics.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <vector>

#include "core/resample.h"

namespace fovea {
namespace {

template <typename Range, typename Function>
double mean_of(const Range& range, const Function& function) {
  double sum = 0;
  for (const auto& item : range) sum += function(item);
  return sum / static_cast<double>(range.size());
}

float value_at(const Map& map, Point p) {
  return map.at(static_cast<int>(p.x), static_cast<int>(p.y));
}

bool is_flat(const Map& map) {
  return std::ranges::all_of(map.values, [&](float v) { return v == map.values[0]; });
}

struct Moments {
  double mean;
  double deviation;
};

Moments moments(const Map& map) {
  const double mean = mean_of(map.values, [](double v) { return v; });
  return {mean,
          std::sqrt(mean_of(map.values, [mean](double v) { return (v - mean) * (v - mean); }))};
}

}  // namespace

double nss(const Map& map, std::span<const Point> fixations) {
  if (is_flat(map)) return 0;
  const auto [mean, deviation] = moments(map);
  return (mean_of(fixations, [&](Point p) { return value_at(map, p); }) - mean) / deviation;
}

// Ranks each pixel among the few fixations, which spares sorting the many pixels.
double auc(const Map& map, std::span<const Point> fixations) {
  std::vector<float> fixated;
  for (const Point p : fixations) fixated.push_back(value_at(map, p));
  std::ranges::sort(fixated);
  const double above = mean_of(map.values, [&](float value) {
    const auto ties = std::ranges::equal_range(fixated, value);
    return static_cast<double>(fixated.end() - ties.end()) + 0.5 * static_cast<double>(ties.size());
  });
  return above / static_cast<double>(fixated.size());
}

double information_gain(const Map& map, std::span<const Point> fixations) {
  if (is_flat(map)) return 0;
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  const auto pixels = static_cast<double>(map.values.size());
  const double floor = std::min(0.0F, std::ranges::min(map.values));
  const double sum = pixels * mean_of(map.values, [floor](double v) { return v - floor; });
  const double log_likelihood = mean_of(
      fixations, [&](Point p) { return std::log2(kEpsilon + (value_at(map, p) - floor) / sum); });
  return log_likelihood - std::log2(kEpsilon + 1 / pixels);
}

double cc(const Map& a, const Map& b) {
  if (is_flat(a) || is_flat(b)) return 0;
  const Moments of_a = moments(a);
  const Moments of_b = moments(b);
  double sum = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) {
    sum += (a.values[i] - of_a.mean) * (b.values[i] - of_b.mean);
  }
  return sum / (static_cast<double>(a.values.size()) * of_a.deviation * of_b.deviation);
}

Map empirical_map(Size size, std::span<const Point> fixations, double sigma_px) {
  Map counts(size);
  for (const Point p : fixations) counts.at(static_cast<int>(p.x), static_cast<int>(p.y)) += 1;
  return blur(counts, sigma_px, Border::mirror);
}

}  // namespace fovea
