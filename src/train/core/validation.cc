#include "train/core/validation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backends/torch/torch_backend.h"
#include "base/parallel.h"
#include "metrics/metrics.h"
#include "model/postprocessor.h"
#include "model/tiling.h"
#include "train/core/sample.h"

namespace fovea {
namespace {

// The thresholds that are tried: kLowest, and then every kSpacing.
constexpr double kLowest = -10;
constexpr double kSpacing = 0.1;
constexpr std::size_t kThresholds = 300;

// The means over `set` of the `count` values that `measure` gives for a picture and its logits.
std::vector<double> measure_all(
    const Model& model, const Forward& forward, const GazeSet& set, const ProcessGroup& group,
    std::size_t count,
    const std::function<std::vector<double>(const Example&, const Tensor&)>& measure) {
  const std::size_t pictures = set.examples.size();
  std::vector<float> values(pictures * count);
  parallel_for(pictures, forward.threads, [&](std::size_t i) {
    if (!group.owns(i)) return;
    const Example& example = set.examples[i];
    const Tensor logits =
        run_tiled(model.input, example.picture(model.input.size_for(example.size)), forward.logits);
    std::ranges::copy(measure(example, logits), &values[i * count]);
  });
  group.all_reduce(values);
  std::vector<double> means(count);
  for (std::size_t i = 0; i < values.size(); ++i)
    means[i % count] += values[i] / static_cast<double>(pictures);
  return means;
}

// The mean NSS of fixations that are drawn from `gaze`.
double expected_nss(const Map& map, const Map& gaze) {
  Map density = resize(gaze, map.size, Interpolation::linear);
  normalise(density);
  const double fixated =
      std::transform_reduce(map.values.begin(), map.values.end(), density.values.begin(), 0.0);
  return nss(fixated, compute_moments(converted<double>(map)), Protocol::tuebingen);
}

std::vector<double> iou_at_each_threshold(const Example& example, const Map& margin) {
  const Map levels = saliency_target(example, margin.size);
  // Bin i counts the pixels that exceed just the i lowest thresholds.
  std::vector<double> salient(kThresholds + 1);
  std::vector<double> background(kThresholds + 1);
  for (std::size_t i = 0; i < margin.values.size(); ++i) {
    const double exceeded = std::ceil((margin.values[i] - kLowest) / kSpacing);
    const auto bin = static_cast<std::size_t>(std::fmin(std::fmax(exceeded, 0), kThresholds));
    std::vector<double>& histogram = levels.values[i] >= kSalientLevel ? salient : background;
    ++histogram[bin];
  }
  const double all_salient = std::reduce(salient.begin(), salient.end());
  std::vector<double> iou(kThresholds);
  double hits = 0;
  double false_alarms = 0;
  for (std::size_t bin = kThresholds; bin > 0; --bin) {
    hits += salient[bin];
    false_alarms += background[bin];
    iou[bin - 1] = hits / std::max(1.0, all_salient + false_alarms);
  }
  return iou;
}

}  // namespace

std::vector<double> mean_nss(const Model& model, const Forward& forward,
                             const std::vector<GazeSet>& sets, const ProcessGroup& group) {
  const Postprocessor postprocessor(model.output, torch_backend());
  const auto score = [&](const Example& example, const Tensor& logits) {
    const Map map = resize(postprocessor.run(logits).map, example.size, Interpolation::linear);
    return std::vector{example.map ? expected_nss(map, example.map())
                                   : nss(map, example.fixations)};
  };
  std::vector<double> scores;
  scores.reserve(sets.size());
  for (const GazeSet& set : sets)
    scores.push_back(measure_all(model, forward, set, group, 1, score).front());
  return scores;
}

double choose_threshold(const Model& model, const Forward& forward, const GazeSet& pictures,
                        const ProcessGroup& group) {
  const Postprocessor unthresholded({.kind = OutputKind::soft_mask, .refine = 1}, torch_backend());
  const auto score = [&](const Example& example, const Tensor& logits) {
    return iou_at_each_threshold(example, unthresholded.run(logits).margin);
  };
  const std::vector<double> iou = measure_all(model, forward, pictures, group, kThresholds, score);
  return kLowest + kSpacing * static_cast<double>(std::ranges::max_element(iou) - iou.begin());
}

GazeSet subsample(const std::vector<GazeSet>& sets, std::size_t count,
                  const std::function<bool(const Example&)>& wanted) {
  std::vector<std::vector<const Example*>> candidates;
  for (const GazeSet& set : sets) {
    std::vector<const Example*> own;
    for (const Example& example : set.examples) {
      if (wanted(example)) own.push_back(&example);
    }
    if (!own.empty()) candidates.push_back(std::move(own));
  }
  GazeSet chosen{"training pictures", {}};
  for (const std::vector<const Example*>& own : candidates) {
    const std::size_t taken = std::clamp<std::size_t>(count / candidates.size(), 1, own.size());
    for (std::size_t i = 0; i < taken; ++i) chosen.examples.push_back(*own[i * own.size() / taken]);
  }
  return chosen;
}

}  // namespace fovea
