#include "eval/evaluator.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "dataset/map_files.h"
#include "eval/ceiling.h"
#include "metrics/field.h"
#include "metrics/metrics.h"

namespace fovea {
namespace {

std::vector<std::vector<Point>> sample_proxy_fixations(const std::vector<const Stimulus*>& pictures,
                                                       int threads) {
  std::vector<std::vector<Point>> points(pictures.size());
  parallel_for(pictures.size(), threads, [&](std::size_t i) {
    const Stimulus& stimulus = *pictures[i];
    if (stimulus.fixations.empty())
      points[i] = sample_points(read_map(stimulus.map), stimulus.size);
  });
  return points;
}

std::vector<Gaze> collect_gaze(const std::vector<const Stimulus*>& pictures,
                               const std::vector<std::vector<Point>>& proxy_fixations) {
  std::vector<Gaze> gaze;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const Stimulus& stimulus = *pictures[i];
    gaze.push_back({stimulus.size,
                    stimulus.fixations.empty() ? proxy_fixations[i] : stimulus.fixations,
                    stimulus.observers});
  }
  return gaze;
}

Estimate checked_estimate(const Candidate& candidate, const Stimulus& stimulus) {
  Estimate estimate = candidate.estimate(stimulus);
  const auto& [map, mask] = estimate;
  if (mask && (mask->size != stimulus.size || mask->values.size() != stimulus.size.area())) {
    fail(ErrorCode::invalid_argument, candidate.name, ": its mask for ", stimulus.image,
         " has another size. Give one of ", stimulus.size, ".");
  }
  bool valid = map.size.width > 0 && map.size.height > 0 && map.values.size() == map.size.area();
  if (valid) {
    const Moments moments = compute_moments(map);
    valid = moments.finite() && (!candidate.is_density || moments.min() >= 0);
  }
  if (!valid) {
    fail(ErrorCode::invalid_argument, candidate.name, ": its map for ", stimulus.image,
         " cannot be scored. Give width x height finite values, and no negative one in a density.");
  }
  return estimate;
}

// A baseline is prepared as the scored map is.
std::function<double(std::size_t)> prepare_baseline(Field stored, Size size, Protocol protocol) {
  MapWithStats map(std::move(stored), size, protocol);
  const Normaliser to_probability = map.min_max_normaliser(protocol);
  return [map = std::move(map), to_probability](std::size_t pixel) {
    return to_probability(map[pixel]);
  };
}

}  // namespace

Evaluator::Evaluator(const Dataset& data, std::set<Metric> metrics, const EvaluateOptions& options)
    : data_(&data),
      options_(&options),
      metrics_(std::move(metrics)),
      pictures_(data.with_gaze()),
      proxy_fixations_(sample_proxy_fixations(pictures_, resolve_threads(options.threads))),
      gaze_(collect_gaze(pictures_, proxy_fixations_)),
      centre_(gaze_, resolve_threads(options.threads)),
      shuffled_(gaze_) {
  const bool wanted = metrics_.contains(Metric::auc) || metrics_.contains(Metric::nss) ||
                      metrics_.contains(Metric::ig);
  if (wanted && has_ceiling(gaze_)) {
    human_ = fit_ceiling(gaze_, centre_, resolve_threads(options.threads));
  }
}

ImageGroundTruth Evaluator::prepare_ground_truth(std::size_t picture, const MapWithStats& centre) {
  const Stimulus& stimulus = *pictures_[picture];
  const Size size = stimulus.size;
  const Protocol protocol = options_->protocol;
  ImageGroundTruth truth{.size = size, .protocol = protocol, .metrics = metrics_};
  truth.with_curve = options_->roc_curves && !stimulus.fixations.empty();
  truth.fixations = count_fixations(size, stimulus.fixations, protocol);
  truth.centre = &centre;

  if (metrics_.contains(Metric::sauc)) {
    truth.shuffled =
        protocol == Protocol::mit
            ? std::make_shared<const WeightedPixels>(shuffled_.sample_negatives(picture))
            : shuffled_.all(size);
  }
  if (!std::ranges::all_of(metrics_, is_on_fixations)) {
    truth.empirical = !stimulus.map.empty()
                          ? MapWithStats(read_map(stimulus.map), size, protocol)
                          : MapWithStats(empirical_map(size, truth.fixations,
                                                       data_->sigma_px.value_or(1), protocol));
  }
  if (const auto* given = std::get_if<Candidate>(&options_->ig_baseline)) {
    truth.baseline = prepare_baseline(checked_estimate(*given, stimulus).map, size, protocol);
  } else if (std::get<Baseline>(options_->ig_baseline) == Baseline::centre) {
    truth.baseline = [&centre, to_probability = centre.min_max_normaliser(protocol)](
                         std::size_t pixel) { return to_probability(centre[pixel]); };
  } else {
    truth.baseline = [uniform = 1 / static_cast<double>(size.area())](std::size_t) {
      return uniform;
    };
  }
  return truth;
}

Outcome Evaluator::score(Field map, bool is_density, const ImageGroundTruth& truth) const {
  if (!is_density) return score_map(std::move(map), truth);
  const MapWithStats density(std::move(map), truth.size, truth.protocol);
  std::function<Field()> blurred;
  if (const auto sigma = data_->sigma_px) {
    blurred = [&density, width = *sigma] { return blur(density.field(), width); };
  }
  return score_density(density, blurred, truth);
}

ImageScores Evaluator::score(std::size_t picture, const std::vector<Candidate>& candidates) {
  const CosineDensity prior = centre_.without(picture);
  const MapWithStats centre(prior.field(pictures_[picture]->size));
  const ImageGroundTruth truth = prepare_ground_truth(picture, centre);
  ImageScores image_scores;
  for (const Candidate& candidate : candidates) {
    auto [map, mask] = checked_estimate(candidate, *pictures_[picture]);
    image_scores.resized.push_back(map.size != truth.size);
    Scores& scores =
        image_scores.candidates.emplace_back(score(std::move(map), candidate.is_density, truth))
            .scores;
    if (!mask || !truth.empirical) continue;
    std::erase_if(scores, [](const auto& score) { return is_on_masks(score.first); });
    scores.merge(mask_scores(*mask, *truth.empirical));
  }
  image_scores.centre =
      score_density(centre, [&] { return prior.field(truth.size, data_->sigma_px); }, truth);
  if (human_) image_scores.human = score_ceiling(gaze_[picture], *human_, truth);
  if (truth.empirical && std::ranges::any_of(metrics_, is_on_masks)) {
    image_scores.background.scores = mask_scores(Grey(truth.size), *truth.empirical);
  }
  return image_scores;
}

}  // namespace fovea
