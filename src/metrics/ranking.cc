#include "metrics/ranking.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <numeric>
#include <utility>

#include "imgproc/simd.h"

namespace fovea {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// A binary search with no branch to mispredict.
std::size_t bin_of(std::span<const double> edges, double value) {
  std::size_t bin = 0;
  for (std::size_t span = edges.size() - 1; span > 1; span -= span / 2) {
    bin += edges[bin + span / 2] <= value ? span / 2 : 0;
  }
  return bin;
}

constexpr std::size_t kRun = 32;

[[gnu::always_inline]] inline std::int64_t count_below(const double* run, double edge) {
  std::int64_t count = 0;
#pragma omp simd reduction(+ : count)
  for (std::size_t i = 0; i < kRun; ++i) count += run[i] < edge ? 1 : 0;
  return count;
}

[[gnu::always_inline]] inline bool all_within(const double* run, double low, double high) {
  return count_below(run, low) == 0 && std::cmp_equal(count_below(run, high), kRun);
}

// Maps are smooth, so a run of pixels lies in the bin of the run before it, or in a few bins near
// by.
FOVEA_VECTORISED void count_into(std::span<double> bins, std::span<const double> edges,
                                 std::span<const double> values, double weight) {
  constexpr std::size_t kNear = 24;
  std::size_t bin = bin_of(edges, values.front());
  for (; values.size() >= kRun; values = values.subspan(kRun)) {
    const double* run = values.data();
    if (all_within(run, edges[bin], edges[bin + 1])) {
      bins[bin] += weight * kRun;
      continue;
    }
    if (!all_within(run, edges[bin - std::min(bin, kNear)],
                    edges[std::min(bins.size(), bin + kNear)])) {
      for (const double value : values.first(kRun)) bins[bin = bin_of(edges, value)] += weight;
      continue;
    }
    std::int64_t below = count_below(run, edges[bin]);
    while (below > 0) below = count_below(run, edges[--bin]);
    for (; below < std::int64_t{kRun}; ++bin) {
      const std::int64_t up_to = count_below(run, edges[bin + 1]);
      bins[bin] += weight * static_cast<double>(up_to - std::exchange(below, up_to));
    }
    bin = bin_of(edges, run[kRun - 1]);
  }
  for (const double value : values) bins[bin_of(edges, value)] += weight;
}

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Counted from 0.
double mean_rank(const Field& map, double value) {
  std::size_t twice = 0;
  for (const double other : map.values) twice += (other < value ? 1 : 0) + (other <= value ? 1 : 0);
  return (static_cast<double>(twice) - 1) / 2;
}

}  // namespace

Ranking::Ranking(const Spots& fixations, std::span<const double> values)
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

void Ranking::add(std::span<const double> negatives, double weight) {
  count_into(bins_, edges_, negatives, weight);
}

void Ranking::add(const Spots& negatives, std::span<const double> values, double sign) {
  std::size_t bin = 0;
  for (std::size_t i = 0; i < negatives.size(); ++i) {
    if (values[i] < edges_[bin] || values[i] >= edges_[bin + 1]) bin = bin_of(edges_, values[i]);
    bins_[bin] += sign * negatives[i].weight;
  }
}

double Ranking::auc() const {
  double below = 0;
  double area = 0;
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    below += bins_[2 * k];
    area += levels_[k].weight * (below + bins_[2 * k + 1] / 2);
    below += bins_[2 * k + 1];
  }
  return area / (total_weight_ * sum_of(bins_));
}

Curve Ranking::curve() const {
  const double step = sum_of(bins_) / (kCurvePoints - 1);
  Curve curve(kCurvePoints);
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
std::optional<double> Ranking::auc_judd() const {
  double unfixated = sum_of(bins_);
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

Field tenths(const Surface& map) {
  const double least = map.moments().least();
  const double range = map.moments().flat() ? 1 : map.moments().peak() - least;
  Field levels = map.field();
  for (double& value : levels.values) value = static_cast<int>(10 * (value - least) / range);
  return levels;
}

// Ten selections find the values at which the steps begin, where a sort would take far longer.
Field equalised_tenths(const Field& map) {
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
