#include "eval/scoring.h"

#include <algorithm>
#include <utility>

#include "metrics/emd.h"
#include "metrics/metrics.h"

namespace fovea {
namespace {

RocCounter count_roc(const WeightedPixels& fixations, const Field& map) {
  RocCounter roc(fixations, values_at(map, fixations));
  roc.add(map.values);
  return roc;
}

double auc_borji(const Field& levels, WeightedPixels fixations) {
  for (WeightedPixel& fixated_pixel : fixations) fixated_pixel.weight = 1;
  return count_roc(fixations, levels).auc();
}

// Of `map`, divided by `divisor` if there is one.
double sauc(const Field& map, const ImageGroundTruth& truth, const Field* divisor = nullptr) {
  const auto at = [&](const WeightedPixels& pixels) {
    std::vector<double> values = values_at(map, pixels);
    for (std::size_t i = 0; divisor != nullptr && i < pixels.size(); ++i) {
      values[i] /= divisor->values[pixels[i].pixel];
    }
    return values;
  };
  const std::vector<double> fixated = at(truth.fixations);
  RocCounter roc(truth.fixations, fixated);
  roc.add(*truth.shuffled, at(*truth.shuffled));
  if (truth.protocol == Protocol::tuebingen) roc.add(truth.fixations, fixated, -1);
  return roc.auc();
}

// The negatives follow the centre bias, so what tells fixations from them is the ratio to it. A
// flat density claims nothing, and scores chance.
double sauc_of_density(const MapWithStats& density, const ImageGroundTruth& truth) {
  const Field& centre = truth.centre->field();
  if (density.moments().flat()) return 0.5;
  if (truth.protocol == Protocol::tuebingen) return sauc(density.field(), truth, &centre);
  Field ratio(truth.size);
  std::ranges::transform(density.field().values, centre.values, ratio.values.begin(),
                         std::divides());
  return sauc(equalised_threshold_levels(ratio), truth);
}

double information_gain(const MapWithStats& map, const ImageGroundTruth& truth) {
  const Normaliser to_probability = map.min_max_normaliser(truth.protocol);
  double sum = 0;
  for (const auto& [pixel, weight] : truth.fixations) {
    sum += weight *
           (log2_probability(to_probability(map[pixel])) - log2_probability(truth.baseline(pixel)));
  }
  return sum / total_weight(truth.fixations);
}

// The metrics for which a density is its own best map, or one that ranks pixels alike.
Outcome score_on_fixations(const MapWithStats& map, const ImageGroundTruth& truth) {
  const auto wants = [&](Metric metric) { return truth.metrics.contains(metric); };
  Outcome out;
  if (wants(Metric::auc) || wants(Metric::auc_judd) || truth.with_curve) {
    const RocCounter roc = count_roc(truth.fixations, map.field());
    out.scores[Metric::auc] = roc.auc();
    if (const auto area = roc.auc_judd()) out.scores[Metric::auc_judd] = *area;
    if (truth.with_curve) out.curve = roc.curve();
  }
  if (wants(Metric::nss)) out.scores[Metric::nss] = nss(map, truth.fixations, truth.protocol);
  if (wants(Metric::ig)) out.scores[Metric::ig] = information_gain(map, truth);
  return out;
}

Field to_distribution(const MapWithStats& map, Protocol protocol) {
  Field distribution(map.field().size);
  std::ranges::transform(map.field().values, distribution.values.begin(), map.normaliser(protocol));
  return distribution;
}

// `unresized` is what mit's emd starts from, if not from `map`.
Scores score_on_maps(const MapWithStats& map, const ImageGroundTruth& truth,
                     const Field* unresized = nullptr) {
  if (!truth.empirical) return {};
  const auto wants = [&](Metric metric) { return truth.metrics.contains(metric); };
  const MapWithStats& empirical = *truth.empirical;
  Scores scores;
  if (std::ranges::any_of(truth.metrics, is_on_masks)) scores = mask_scores(map, empirical);
  if (wants(Metric::cc)) scores[Metric::cc] = cc(map, empirical);
  if (wants(Metric::sim)) scores[Metric::sim] = sim(map, empirical, truth.protocol);
  if (wants(Metric::kl)) scores[Metric::kl] = kl(map, empirical, truth.protocol);
  if (wants(Metric::emd)) {
    scores[Metric::emd] =
        emd(unresized != nullptr ? *unresized : to_distribution(map, truth.protocol),
            empirical.field());
  }
  return scores;
}

}  // namespace

void Outcome::add(const Outcome& other, double weight) {
  for (const auto& [metric, value] : other.scores) scores[metric] += weight * value;
  curve.resize(other.curve.size());
  for (std::size_t i = 0; i < curve.size(); ++i) curve[i] += weight * other.curve[i];
}

Outcome score_map(Field stored, const ImageGroundTruth& truth) {
  const bool mit = truth.protocol == Protocol::mit;
  const bool keeps_stored = mit && truth.metrics.contains(Metric::emd);
  const Field unresized = keeps_stored ? prepare_stored_map(stored, truth.protocol) : Field();
  const MapWithStats map(std::move(stored), truth.size, truth.protocol);

  Outcome out = score_on_fixations(map, truth);
  if (truth.metrics.contains(Metric::auc_borji)) {
    out.scores[Metric::auc_borji] = auc_borji(threshold_levels(map), truth.fixations);
  }
  if (truth.shuffled) {
    out.scores[Metric::sauc] = mit ? sauc(threshold_levels(map), truth) : sauc(map.field(), truth);
  }
  out.scores.merge(score_on_maps(map, truth, keeps_stored ? &unresized : nullptr));
  return out;
}

Outcome score_density(const MapWithStats& density, const std::function<Field()>& blurred,
                      const ImageGroundTruth& truth) {
  Outcome out = score_on_fixations(density, truth);
  if (truth.metrics.contains(Metric::auc_borji)) {
    out.scores[Metric::auc_borji] =
        auc_borji(equalised_threshold_levels(density.field()), truth.fixations);
  }
  if (truth.shuffled) out.scores[Metric::sauc] = sauc_of_density(density, truth);
  const bool blurs = truth.empirical && blurred && !density.moments().flat();
  out.scores.merge(blurs ? score_on_maps(MapWithStats(blurred()), truth)
                         : score_on_maps(density, truth));
  return out;
}

}  // namespace fovea
