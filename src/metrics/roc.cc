#include "metrics/roc.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "metrics/kernels.h"

namespace fovea {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

double total(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Counted from 0.
double mean_rank(const Field& map, double value) {
  std::size_t twice = 0;
  for (const double other : map.values) twice += (other < value ? 1 : 0) + (other <= value ? 1 : 0);
  return (static_cast<double>(twice) - 1) / 2;
}

}  // namespace

RocCounter::RocCounter(const WeightedPixels& fixations, std::span<const double> values)
    : edges_{-kInfinity}, total_weight_(total_weight(fixations)) {
  std::map<double, Level> levels;
  for (std::size_t i = 0; i < fixations.size(); ++i) {
    Level& level = levels[values[i]];
    level.weight += fixations[i].weight;
    level.pixels += 1;
  }
  for (const auto& [value, level] : levels) {
    levels_.push_back(level);
    edges_.insert(edges_.end(), {value, std::nextafter(value, kInfinity)});
  }
  bins_.resize(edges_.size());
  edges_.push_back(kInfinity);
}

void RocCounter::add(std::span<const double> negatives, double weight) {
  add_to_histogram(bins_, edges_, negatives, weight);
}

void RocCounter::add(const WeightedPixels& negatives, std::span<const double> values, double sign) {
  std::size_t bin = 0;
  for (std::size_t i = 0; i < negatives.size(); ++i) {
    if (values[i] < edges_[bin] || values[i] >= edges_[bin + 1]) bin = find_bin(edges_, values[i]);
    bins_[bin] += sign * negatives[i].weight;
  }
}

double RocCounter::auc() const {
  double below = 0;
  double area = 0;
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    below += bins_[2 * k];
    area += levels_[k].weight * (below + bins_[2 * k + 1] / 2);
    below += bins_[2 * k + 1];
  }
  return area / (total_weight_ * total(bins_));
}

RocCurve RocCounter::curve() const {
  const double step = total(bins_) / (kCurvePoints - 1);
  RocCurve curve(kCurvePoints);
  double above = 0;
  for (std::size_t k = levels_.size(); k-- > 0;) {
    above += bins_[2 * k + 2];
    const double ties = bins_[2 * k + 1];
    const double rise = std::max(ties, 1.0);  // A sample of the pixels may miss the fixated one.
    for (std::size_t i = 0; i < kCurvePoints; ++i) {
      const double taken = std::clamp((static_cast<double>(i) * step - above) / rise, 0.0, 1.0);
      curve[i] += taken * levels_[k].weight / total_weight_;
    }
    above += ties;
  }
  return curve;
}

// Noise would space the k fixated pixels of one value evenly among its m unfixated ones.
std::optional<double> RocCounter::auc_judd() const {
  double unfixated = total(bins_);
  for (const Level& level : levels_) unfixated -= level.pixels;
  if (unfixated == 0) return std::nullopt;

  Point last;
  double area = 0;
  const auto line_to = [&](Point next) {
    area += (next.x - last.x) * (next.y + last.y) / 2;
    last = next;
  };
  Point above;
  for (std::size_t k = levels_.size(); k-- > 0;) {
    const auto [weight, pixels] = levels_[k];
    const double ties = bins_[2 * k + 1] - pixels;
    above.x += bins_[2 * k + 2];
    // The points between these two lie on the line that joins them.
    line_to({above.x + ties / (pixels + 1), above.y + weight / pixels});
    line_to({above.x + ties * pixels / (pixels + 1), above.y + weight});
    above = {above.x + ties, above.y + weight};
  }
  line_to({unfixated, total_weight_});
  return area / (unfixated * total_weight_);
}

Field threshold_levels(const MapWithStats& map) {
  const double least = map.moments().min();
  const double range = map.moments().flat() ? 1 : map.moments().max() - least;
  Field levels = map.field();
  for (double& value : levels.values) value = static_cast<int>(10 * (value - least) / range);
  return levels;
}

// Ten selections find the values at which the steps begin, where a sort would take far longer.
Field equalised_threshold_levels(const Field& map) {
  const auto [least, peak] = std::ranges::minmax(map.values);
  const double lowest = mean_rank(map, least);
  const double range = mean_rank(map, peak) - lowest;
  Field levels = map;
  std::array<double, 10> steps{};
  auto unsorted = levels.values.begin();
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const double rank = lowest + range * static_cast<double>(step + 1) / 10;
    const auto nth = levels.values.begin() + static_cast<std::ptrdiff_t>(std::ceil(rank));
    std::nth_element(unsorted, nth, levels.values.end());
    unsorted = nth;
    steps[step] = mean_rank(map, *nth) >= rank ? *nth : std::nextafter(*nth, kInfinity);
  }
  std::ranges::transform(map.values, levels.values.begin(), [&](double value) {
    return static_cast<double>(std::ranges::upper_bound(steps, value) - steps.begin());
  });
  return levels;
}

}  // namespace fovea
