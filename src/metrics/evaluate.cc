#include "fovea/evaluate.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <ranges>

#include "core/fail.h"
#include "core/parallel.h"
#include "core/resample.h"
#include "metrics/metrics.h"

namespace fovea {
namespace {

// In the order of the enumerators.
constexpr auto kNames = std::to_array<std::string_view>({"nss", "auc", "cc", "ig"});

// What the data lacks for a metric, or nothing.
std::string_view lack(const Dataset& data, Metric metric) {
  const bool has_maps = !data.stimuli.front().map.empty();
  if (metric != Metric::cc) return has_maps ? "fixations.csv" : "";
  return has_maps || data.sigma_px ? "" : "sigma_px in dataset.json";
}

std::vector<Metric> choose_metrics(const Dataset& data, std::vector<Metric> asked) {
  for (const Metric metric : asked) {
    if (lack(data, metric).empty()) continue;
    fail(ErrorCode::invalid_argument, data.folder, ": ", to_string(metric), " needs ",
         lack(data, metric), ". Add that, or leave the metric out.");
  }
  if (!asked.empty()) return asked;
  for (const std::string_view name : kNames) {
    if (lack(data, parse_metric(name)).empty()) asked.push_back(parse_metric(name));
  }
  return asked;
}

// The map that correlates best with blurred fixations is the density, blurred alike.
double density_cc(const Map& density, const Stimulus& stimulus, std::optional<double> sigma_px) {
  Map truth = stimulus.map.empty()
                  ? empirical_map(stimulus.size, stimulus.fixations, sigma_px.value_or(0))
                  : Image::open(stimulus.map).levels();
  if (truth.size != stimulus.size) truth = resize(truth, stimulus.size, Interpolation::linear);
  return cc(sigma_px ? blur(density, *sigma_px, Border::zero) : density, truth);
}

double score(Metric metric, const Map& density, const Stimulus& stimulus, const Dataset& data) {
  switch (metric) {
    case Metric::nss:
      return nss(density, stimulus.fixations);
    case Metric::auc:
      return auc(density, stimulus.fixations);
    case Metric::ig:
      return information_gain(density, stimulus.fixations);
    case Metric::cc:
      break;
  }
  return density_cc(density, stimulus, data.sigma_px);
}

}  // namespace

std::string_view to_string(Metric metric) { return kNames.at(static_cast<std::size_t>(metric)); }

Metric parse_metric(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  if (found == kNames.end()) {
    fail(ErrorCode::invalid_argument, "there is no metric \"", name, "\". Give any of ",
         comma_separated(kNames), ".");
  }
  return static_cast<Metric>(found - kNames.begin());
}

Evaluation evaluate(const Predictor& predictor, const Dataset& data,
                    const EvaluateOptions& options) {
  std::vector<const Stimulus*> scored;
  for (const Stimulus& stimulus : data.stimuli) {
    if (stimulus.has_gaze()) scored.push_back(&stimulus);
  }
  if (scored.empty()) {
    fail(ErrorCode::invalid_argument, data.folder, ": no picture has any gaze to score against.");
  }
  const std::vector<Metric> metrics = choose_metrics(data, options.metrics);

  Evaluation result;
  std::mutex mutex;
  parallel_for(scored.size(), resolve_threads(options.threads), [&](std::size_t i) {
    const Stimulus& stimulus = *scored[i];
    const Map density = predictor.predict(Image::open(stimulus.image), {.threads = 1}).density();
    Scores scores;
    for (const Metric metric : metrics) scores[metric] = score(metric, density, stimulus, data);

    const std::scoped_lock lock(mutex);
    result.images[stimulus.name] = scores;
    if (options.on_progress) options.on_progress(result.images.size(), scored.size());
  });
  for (const Scores& scores : std::views::values(result.images)) {
    for (const auto& [metric, value] : scores) {
      result.mean[metric] += value / static_cast<double>(result.images.size());
    }
  }
  return result;
}

}  // namespace fovea
