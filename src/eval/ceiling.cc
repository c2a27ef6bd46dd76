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

// Scores one observer on everyone's map less their own, mixed with the centre bias. That density is
// made a row at a time, in the cache, and never held whole.
class HeldOutObserver {
 public:
  HeldOutObserver(const WeightedPixels& own, const Field& everyone, double weight_of_others,
                  const Blur& blur, double centre_weight, const ImageGroundTruth& truth)
      : own_(&own),
        everyone_(&everyone),
        truth_(&truth),
        blurred_(truth.size, own, blur.across, blur.down),
        scale_(weight_of_others > 0 ? (1 - centre_weight) / weight_of_others : 0),
        centre_scale_((weight_of_others > 0 ? centre_weight : 1) *
                      truth.centre->normaliser(Protocol::tuebingen).scale),
        fixated_(fixated_values()),
        roc_(own, fixated_),
        moments_(1 / static_cast<double>(truth.size.area())) {}

  // The middle row stands for them all. `count` is odd.
  void add_rows(int top, int count, std::span<double> scratch) {
    row(top + count / 2, scratch);
    roc_.add(scratch, count);
    moments_.add(scratch, count);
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
  void row(int y, std::span<double> out) const {
    blurred_.row(y, out);
    subtract_and_mix(out, everyone_->row(y).data(), scale_, truth_->centre->field().row(y).data(),
                     centre_scale_);
  }

  [[nodiscard]] std::vector<double> fixated_values() const {
    std::vector<double> scratch(truth_->size.width);
    std::vector<double> values;
    for (const WeightedPixel& fixated_pixel : *own_) {
      row(static_cast<int>(fixated_pixel.pixel / scratch.size()), scratch);
      values.push_back(scratch[fixated_pixel.pixel % scratch.size()]);
    }
    return values;
  }

  const WeightedPixels* own_;
  const Field* everyone_;
  const ImageGroundTruth* truth_;
  SparseBlur blurred_;
  double scale_;
  double centre_scale_;
  std::vector<double> fixated_;
  RocCounter roc_;
  Moments moments_;
};

// Rows a third of a sigma apart describe so smooth a density to within 0.001 of any score. But
// mit's ig needs the very least pixel.
int row_stride(Size size, Mixture mixture, Protocol protocol) {
  const double sigma =
      std::min(mixture.width * std::max(size.width, size.height), size.height / 20.0);
  if (protocol == Protocol::mit) return 1;
  const int largest_odd = 2 * static_cast<int>((sigma / 3 + 1) / 2) - 1;
  return std::max(1, largest_odd);
}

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
  const SparseBlur blurred(gaze.size, all, blur.across, blur.down);
  Field everyone(gaze.size);
  for (int y = 0; y < gaze.size.height; ++y) blurred.row(y, everyone.row(y));

  std::vector<HeldOutObserver> held_out;
  held_out.reserve(observers.size());
  for (const WeightedPixels& own : observers) {
    held_out.emplace_back(own, everyone, weight_of_all - total_weight(own), blur, mixture.share,
                          truth);
  }
  std::vector<double> scratch(gaze.size.width);
  const int band = row_stride(gaze.size, mixture, truth.protocol);
  for (int top = 0; top < gaze.size.height;) {
    const int count = top + band <= gaze.size.height ? band : 1;
    for (HeldOutObserver& observer : held_out) observer.add_rows(top, count, scratch);
    top += count;
  }
  Outcome mean;
  for (std::size_t i = 0; i < observers.size(); ++i) {
    mean.add(held_out[i].outcome(), total_weight(observers[i]) / weight_of_all);
  }
  return mean;
}

}  // namespace fovea
