#include "metrics/metrics.h"

#include <cmath>
#include <cstddef>
#include <limits>

#include "metrics/kernels.h"

namespace fovea {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

bool is_salient(const MapWithStats& map, std::size_t pixel) {
  const Moments& moments = map.moments();
  return map[pixel] - moments.min() > 0.5 * (moments.max() - moments.min());
}

template <typename Predicate>
Scores compare_masks(const Predicate& predicted, const MapWithStats& truth) {
  std::size_t both = 0;
  std::size_t wrong = 0;
  std::size_t salient = 0;
  for (std::size_t i = 0; i < truth.field().values.size(); ++i) {
    const bool is_predicted = predicted(i);
    const bool is_true = is_salient(truth, i);
    both += is_predicted && is_true ? 1 : 0;
    wrong += is_predicted != is_true ? 1 : 0;
    salient += is_true ? 1 : 0;
  }
  const double all = truth.moments().count();
  const double errors = static_cast<double>(wrong) / all;
  const double hits = static_cast<double>(both) / all;
  const double prevalence = static_cast<double>(salient) / all;

  // The truth's least pixel is background, so only the salient class can be absent from both masks.
  const double background_iou = (1 - errors - hits) / (1 - hits);
  const bool any_salient = both + wrong > 0;
  const double salient_iou = any_salient ? hits / (hits + errors) : 0;
  Scores scores = {
      {Metric::accuracy, 1 - errors},
      {Metric::mean_iou, any_salient ? (salient_iou + background_iou) / 2 : background_iou},
      {Metric::weighted_iou, prevalence * salient_iou + (1 - prevalence) * background_iou}};
  if (any_salient) scores[Metric::salient_iou] = salient_iou;
  return scores;
}

}  // namespace

double nss(double fixated, const Moments& moments, Protocol protocol) {
  const double deviation = moments.stddev();
  if (moments.flat() || deviation == 0) return 0;
  const double correction = protocol == Protocol::mit ? std::sqrt(1 - 1 / moments.count()) : 1;
  return correction * (fixated - moments.mean()) / deviation;
}

double nss(const MapWithStats& map, const WeightedPixels& fixations, Protocol protocol) {
  double sum = 0;
  for (const auto& [pixel, weight] : fixations) sum += weight * map[pixel];
  return nss(sum / total_weight(fixations), map.moments(), protocol);
}

double nss(const Map& map, std::span<const Point> fixations) {
  constexpr Protocol kProtocol = Protocol::tuebingen;
  return nss(MapWithStats(converted<double>(map)), count_fixations(map.size, fixations, kProtocol),
             kProtocol);
}

double log2_probability(double probability) { return std::log2(kEpsilon + probability); }

double cc(const MapWithStats& a, const MapWithStats& b) {
  const Moments& of_a = a.moments();
  const Moments& of_b = b.moments();
  if (of_a.flat() || of_b.flat()) return 0;
  return sum_of_products(a.field().values, of_a.mean(), b.field().values, of_b.mean()) /
         (of_a.count() * of_a.stddev() * of_b.stddev());
}

double sim(const MapWithStats& a, const MapWithStats& b, Protocol protocol) {
  return histogram_intersection(a.field().values, a.min_max_normaliser(protocol), b.field().values,
                                b.min_max_normaliser(protocol));
}

double kl(const MapWithStats& map, const MapWithStats& truth, Protocol protocol) {
  return kl_divergence(map.field().values, map.normaliser(protocol), truth.field().values,
                       truth.normaliser(protocol));
}

Scores mask_scores(const MapWithStats& map, const MapWithStats& truth) {
  return compare_masks([&](std::size_t pixel) { return is_salient(map, pixel); }, truth);
}

Scores mask_scores(const Grey& mask, const MapWithStats& truth) {
  return compare_masks([&](std::size_t pixel) { return mask.values[pixel] != 0; }, truth);
}

}  // namespace fovea
