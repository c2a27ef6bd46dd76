#include "metrics/ceiling.h"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <vector>

#include "core/parallel.h"
#include "metrics/field.h"
#include "metrics/metrics.h"
#include "metrics/mixture.h"

namespace fovea {
namespace {

struct Blur {
  Blur(Size size, double width)
      : across(Spread::mirrored(size.width, width * std::max(size.width, size.height))),
        down(Spread::mirrored(size.height, width * std::max(size.width, size.height))) {}

  Spread across;
  Spread down;
};

bool has_two_observers(const Gaze& gaze) {
  return std::ranges::adjacent_find(gaze.observers, std::not_equal_to()) != gaze.observers.end();
}

// The density of the other observers at one fixation.
double others_at(const Gaze& gaze, std::size_t fixation, const Blur& blur) {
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

std::vector<Spots> spots_by_observer(const Gaze& gaze, Protocol protocol) {
  std::map<int, std::vector<Point>> points;
  for (std::size_t i = 0; i < gaze.fixations.size(); ++i) {
    points[gaze.observers[i]].push_back(gaze.fixations[i]);
  }
  std::vector<Spots> spots;
  for (const auto& own : std::views::values(points)) {
    spots.push_back(spots_of(gaze.size, own, protocol));
  }
  return spots;
}

// The density that predicts one observer: everyone's map less their own, and the centre bias. It is
// made a row at a time, in the cache, and never held whole.
class OthersDensity {
 public:
  OthersDensity(const Spots& own, const Field& everyone, double weight_of_all, const Field& centre,
                const Blur& blur, double share)
      : own_(everyone.size, own, blur.across, blur.down),
        everyone_(&everyone),
        centre_(&centre),
        own_row_(everyone.size.width),
        row_(everyone.size.width) {
    if (const double others = weight_of_all - total_weight(own); others > 0) {
      scale_ = (1 - share) / others;
      share_ = share;
    }
  }

  std::span<const double> row(int y) {
    own_.row(y, own_row_);
    std::ranges::transform(everyone_->row(y), own_row_, own_row_.begin(), std::minus());
    mix(std::to_array<WeightedRow>({{own_row_.data(), scale_}, {centre_->row(y).data(), share_}}),
        row_);
    return row_;
  }

 private:
  BlurredSpots own_;
  const Field* everyone_;
  const Field* centre_;
  double scale_ = 0;
  double share_ = 1;
  std::vector<double> own_row_;
  std::vector<double> row_;
};

Outcome score_observer(const Spots& own, OthersDensity& density, const Truth& truth) {
  const Size size = truth.size;
  std::vector<double> values;
  for (const Spot& spot : own) {
    values.push_back(
        density.row(static_cast<int>(spot.pixel / size.width))[spot.pixel % size.width]);
  }
  Ranking ranking(own, values);
  Moments moments(1 / static_cast<double>(size.area()));
  for (int y = 0; y < size.height; ++y) {
    const std::span<const double> row = density.row(y);
    ranking.add(row);
    moments.add(row);
  }

  const Shares share = shares_above(truth.protocol == Protocol::mit ? moments.least() : 0, moments);
  const double all = total_weight(own);
  double fixated = 0;
  double gain = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    fixated += own[i].weight / all * values[i];
    gain += own[i].weight / all * (bits(share(values[i])) - bits(truth.baseline(own[i].pixel)));
  }
  return {{{Metric::auc, ranking.auc()},
           {Metric::nss, nss(fixated, moments, truth.protocol)},
           {Metric::ig, gain}},
          truth.with_curve ? ranking.curve() : Curve()};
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
  const std::vector<std::size_t> chosen = pictures_to_probe(shared.size());
  Probes probes(chosen.size());
  parallel_for(chosen.size(), threads, [&](std::size_t i) {
    const Gaze& gaze = pictures[shared[chosen[i]]];
    const CosineDensity prior = centre.without(shared[chosen[i]]);
    for (const std::size_t f : fixations_to_probe(gaze.fixations.size())) {
      probes[i].push_back({0, prior.at(gaze.fixations[f], gaze.size)});
    }
  });
  return fit_mixture(0.003, 0.25, [&](double width) {
    parallel_for(chosen.size(), threads, [&](std::size_t i) {
      const Gaze& gaze = pictures[shared[chosen[i]]];
      const Blur blur(gaze.size, width);
      for (std::size_t n = 0; const std::size_t f : fixations_to_probe(gaze.fixations.size())) {
        probes[i][n++].blurred = others_at(gaze, f, blur);
      }
    });
    return probes;
  });
}

Outcome score_ceiling(const Gaze& gaze, Mixture mixture, const Truth& truth) {
  const std::vector<Spots> observers = spots_by_observer(gaze, truth.protocol);
  Spots all;
  for (const Spots& own : observers) all.insert(all.end(), own.begin(), own.end());
  std::ranges::stable_sort(all, {}, &Spot::pixel);
  const double weight_of_all = total_weight(all);

  const Blur blur(gaze.size, mixture.width);
  const BlurredSpots blurred(gaze.size, all, blur.across, blur.down);
  Field everyone(gaze.size);
  for (int y = 0; y < gaze.size.height; ++y) blurred.row(y, everyone.row(y));

  Outcome mean;
  for (const Spots& own : observers) {
    OthersDensity density(own, everyone, weight_of_all, truth.centre, blur, mixture.share);
    mean.add(score_observer(own, density, truth), total_weight(own) / weight_of_all);
  }
  return mean;
}

}  // namespace fovea
