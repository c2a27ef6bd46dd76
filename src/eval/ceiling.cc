#include "eval/ceiling.h"

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <vector>

#include "base/parallel.h"
#include "eval/mixture.h"
#include "metrics/kernels.h"
#include "metrics/metrics.h"

namespace fovea {
namespace {

struct Blur {
  Blur(Size size, double width)
      : across(AxisGaussian::mirrored(size.width, width * std::max(size.width, size.height))),
        down(AxisGaussian::mirrored(size.height, width * std::max(size.width, size.height))) {}

  AxisGaussian across;
  AxisGaussian down;
};

bool has_two_observers(const Gaze& gaze) {
  return std::ranges::adjacent_find(gaze.observers, std::not_equal_to()) != gaze.observers.end();
}

// The density of the other observers at one fixation.
double density_of_others(const Gaze& gaze, std::size_t fixation, const Blur& blur) {
  const auto x = static_cast<int>(gaze.fixations[fixation].x);
  const auto y = static_cast<int>(gaze.fixations[fixation].y);
  double sum = 0;
  int count = 0;
  for (std::size_t i = 0; i < gaze.fixations.size(); ++i) {
    if (gaze.observers[i] == gaze.observers[fixation]) continue;
    sum += blur.across.weight(static_cast<int>(gaze.fixations[i].x), x) *
           blur.down.weight(static_cast<int>(gaze.fixations[i].y), y);
    ++count;
  }
  return sum / count;
}

std::vector<WeightedPixels> count_by_observer(const Gaze& gaze, Protocol protocol) {
  std::map<int, std::vector<Point>> points;
  for (std::size_t i = 0; i < gaze.fixations.size(); ++i) {
    points[gaze.observers[i]].push_back(gaze.fixations[i]);
  }
  std::vector<WeightedPixels> pixels;
  for (const auto& own : std::views::values(points)) {
    pixels.push_back(count_fixations(gaze.size, own, protocol));
  }
  return pixels;
}

// Pixels a third of a sigma apart describe so smooth a density to within 0.001 of any score. But
// mit's ig needs the very least pixel.
struct SampledAxis {
  SampledAxis(int length, double sigma, Protocol protocol) {
    const double spacing = protocol == Protocol::mit ? 1 : std::min(sigma, length / 20.0) / 3;
    stride = std::max(1, 2 * static_cast<int>((spacing + 1) / 2) - 1);  // The largest odd one.
    bands = length / stride;
    for (int band = 0; band < bands; ++band) places.push_back(band * stride + stride / 2);
    for (int place = bands * stride; place < length; ++place) places.push_back(place);
  }

  int stride;
  int bands;
  std::vector<int>
      places;  // The middle of each band of `stride` pixels, and then all that are left.
};

// Scores one observer on everyone's map less their own, mixed with the centre bias. That density is
// made a row at a time, at some columns only, and never held whole.
class HeldOutObserver {
 public:
  HeldOutObserver(const WeightedPixels& own, const SparseBlur& blurred, const SparseBlur& everyone,
                  const SampledAxis& columns, double weight_of_others, double centre_weight,
                  const ImageGroundTruth& truth)
      : own_(&own),
        truth_(&truth),
        columns_(&columns),
        blurred_(blurred.keep_columns(columns.places)),
        scale_(weight_of_others > 0 ? (1 - centre_weight) / weight_of_others : 0),
        centre_scale_((weight_of_others > 0 ? centre_weight : 1) *
                      truth.centre->normaliser(Protocol::tuebingen).scale),
        fixated_(fixated_values(blurred, everyone)),
        roc_(own, fixated_),
        moments_(1 / static_cast<double>(truth.size.area())) {}

  // It stands for so many `rows`.
  void add_row(int y, const double* everyone, const double* centre, int rows,
               std::span<double> scratch) {
    blurred_.row(y, scratch);
    subtract_and_mix(scratch, everyone, scale_, centre, centre_scale_);
    add(scratch.first(columns_->bands), rows * columns_->stride);
    add(scratch.subspan(columns_->bands), rows);
  }

  [[nodiscard]] Outcome outcome() const {
    const Normaliser to_probability =
        normaliser_above(truth_->protocol == Protocol::mit ? moments_.min() : 0, moments_);
    const double all = total_weight(*own_);
    double fixated = 0;
    double gain = 0;
    for (std::size_t i = 0; const auto& [pixel, weight] : *own_) {
      fixated += weight / all * fixated_[i];
      gain += weight / all *
              (log2_probability(to_probability(fixated_[i++])) -
               log2_probability(truth_->baseline(pixel)));
    }
    return {{{Metric::auc, roc_.auc()},
             {Metric::nss, nss(fixated, moments_, truth_->protocol)},
             {Metric::ig, gain}},
            truth_->with_curve ? roc_.curve() : RocCurve()};
  }

 private:
  void add(std::span<const double> values, int weight) {
    if (values.empty()) return;
    roc_.add(values, weight);
    moments_.add(values, weight);
  }

  [[nodiscard]] std::vector<double> fixated_values(const SparseBlur& blurred,
                                                   const SparseBlur& everyone) const {
    std::vector<double> values;
    for (const WeightedPixel& fixated : *own_) {
      const auto x = static_cast<int>(fixated.pixel % truth_->size.width);
      const auto y = static_cast<int>(fixated.pixel / truth_->size.width);
      const double all = everyone.at(x, y);
      subtract_and_mix({&values.emplace_back(blurred.at(x, y)), 1}, &all, scale_,
                       &truth_->centre->field().values[fixated.pixel], centre_scale_);
    }
    return values;
  }

  const WeightedPixels* own_;
  const ImageGroundTruth* truth_;
  const SampledAxis* columns_;
  SparseBlur blurred_;
  double scale_;
  double centre_scale_;
  std::vector<double> fixated_;
  RocCounter roc_;
  Moments moments_;
};

}  // namespace

bool has_ceiling(std::span<const Gaze> pictures) {
  return std::ranges::any_of(pictures, has_two_observers);
}

Mixture fit_ceiling(std::span<const Gaze> pictures, const CentreBias& centre, int threads) {
  std::vector<std::size_t> shared;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    if (has_two_observers(pictures[i])) shared.push_back(i);
  }
  const std::vector<std::size_t> chosen = subsample_pictures(shared.size());
  HeldOutSet densities(chosen.size());
  parallel_for(chosen.size(), threads, [&](std::size_t i) {
    const Gaze& gaze = pictures[shared[chosen[i]]];
    const CosineDensity prior = centre.without(shared[chosen[i]]);
    for (const double density : prior.at(gaze, subsample_fixations(gaze.fixations.size()))) {
      densities[i].push_back({0, density});
    }
  });
  return fit_mixture(0.003, 0.25, [&](double width) {
    parallel_for(chosen.size(), threads, [&](std::size_t i) {
      const Gaze& gaze = pictures[shared[chosen[i]]];
      const Blur blur(gaze.size, width);
      for (std::size_t n = 0; const std::size_t f : subsample_fixations(gaze.fixations.size())) {
        densities[i][n++].blurred = density_of_others(gaze, f, blur);
      }
    });
    return densities;
  });
}

Outcome score_ceiling(const Gaze& gaze, Mixture mixture, const ImageGroundTruth& truth) {
  const std::vector<WeightedPixels> observers = count_by_observer(gaze, truth.protocol);
  WeightedPixels all;
  for (const WeightedPixels& own : observers) all.insert(all.end(), own.begin(), own.end());
  std::ranges::stable_sort(all, {}, &WeightedPixel::pixel);
  const double weight_of_all = total_weight(all);

  const Blur blur(gaze.size, mixture.width);
  const double sigma = mixture.width * std::max(gaze.size.width, gaze.size.height);
  const SampledAxis columns(gaze.size.width, sigma, truth.protocol);
  const SampledAxis rows(gaze.size.height, sigma, truth.protocol);
  const SparseBlur everyone(gaze.size, all, blur.across, blur.down);
  std::vector<HeldOutObserver> held_out;
  held_out.reserve(observers.size());
  for (const WeightedPixels& own : observers) {
    held_out.emplace_back(own, SparseBlur(gaze.size, own, blur.across, blur.down), everyone,
                          columns, weight_of_all - total_weight(own), mixture.share, truth);
  }

  const SparseBlur sampled = everyone.keep_columns(columns.places);
  std::vector<double> of_everyone(columns.places.size());
  std::vector<double> centre(columns.places.size());
  std::vector<double> scratch(columns.places.size());
  for (const auto [i, y] : std::views::enumerate(rows.places)) {
    sampled.row(y, of_everyone);
    std::ranges::transform(columns.places, centre.begin(),
                           [&](int x) { return truth.centre->field().at(x, y); });
    const int count = i < rows.bands ? rows.stride : 1;
    for (HeldOutObserver& observer : held_out)
      observer.add_row(y, of_everyone.data(), centre.data(), count, scratch);
  }
  Outcome mean;
  for (std::size_t i = 0; i < observers.size(); ++i) {
    mean.add(held_out[i].outcome(), total_weight(observers[i]) / weight_of_all);
  }
  return mean;
}

}  // namespace fovea
