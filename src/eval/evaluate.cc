#include "fovea/evaluate.h"

#include <algorithm>
#include <mutex>
#include <numeric>
#include <ranges>
#include <set>

#include "base/fail.h"
#include "base/parallel.h"
#include "eval/evaluator.h"
#include "eval/seen.h"
#include "eval/statistics.h"
#include "fovea/budget.h"
#include "metrics/emd.h"

namespace fovea {
namespace {

// The truth, and the maps of one row at a time.
constexpr std::uint64_t kBytesAPixel = 72;

// What the data lacks for a metric, or nothing.
std::string missing_requirement(const Dataset& data, Metric metric) {
  const auto fixated = std::ranges::count_if(
      data.stimuli, [](const Stimulus& stimulus) { return !stimulus.fixations.empty(); });
  if (is_on_fixations(metric)) {
    if (fixated == 0) return "fixations.csv";
    return metric == Metric::sauc && fixated == 1 ? "fixations on a second picture" : "";
  }
  if (fixated > 0 && !data.sigma_px && data.ground_truth != GroundTruth::maps)
    return "sigma_px in dataset.json";
  for (const Stimulus& stimulus : data.stimuli) {
    if (metric == Metric::emd && stimulus.has_gaze() &&
        emd_grid(stimulus.size).area() > kMostEmdCells) {
      return message("pictures of at most ", kMostEmdCells, " cells of 32x32 pixels, and ",
                     stimulus.image.filename(), " is ", stimulus.size);
    }
  }
  return {};
}

// Fills in the metrics, and a note on those that the data does not allow.
void choose_metrics(const Dataset& data, const std::vector<Metric>& asked, Evaluation& evaluation) {
  std::map<std::string, std::vector<std::string_view>> left_out;
  for (const Metric metric : asked.empty() ? all_metrics() : asked) {
    const std::string lacking = missing_requirement(data, metric);
    if (lacking.empty()) {
      if (!std::ranges::contains(evaluation.metrics, metric)) evaluation.metrics.push_back(metric);
    } else if (asked.empty()) {
      left_out[lacking].push_back(to_string(metric));
    } else {
      fail(ErrorCode::invalid_argument, data.folder, ": ", to_string(metric), " needs ", lacking,
           ". Supply that, or leave the metric out.");
    }
  }
  for (const auto& [lacking, names] : left_out) {
    evaluation.notes.push_back(
        message("no ", comma_separated(names), ": that needs ", lacking, "."));
  }
}

// Gathers a row's outcomes, picture by picture.
class Row {
 public:
  explicit Row(std::string name) : result_{.name = std::move(name)} {}

  void add(const Stimulus& stimulus, const Outcome& outcome, const std::set<Metric>& metrics) {
    Scores& scores = result_.images[stimulus.name] = outcome.scores;
    std::erase_if(scores, [&](const auto& score) { return !metrics.contains(score.first); });
    curves_.add({{}, outcome.curve}, 1);
  }

  Result summarise(const std::vector<Metric>& metrics, std::optional<Mixture> fitted = {}) && {
    for (const Metric metric : metrics) {
      std::vector<double> values;
      for (const Scores& scores : std::views::values(result_.images)) {
        if (scores.contains(metric)) values.push_back(scores.at(metric));
      }
      if (values.empty()) continue;
      result_.mean[metric] = sample_mean(values);
      result_.ci95[metric] = bootstrap_interval(values);
    }
    for (const double sum : curves_.curve) {
      result_.roc.push_back(sum / static_cast<double>(result_.images.size()));
    }
    result_.fitted = fitted;
    return std::move(result_);
  }

 private:
  Result result_;
  Outcome curves_;
};

Comparison compare(const Result& result, const Result& first) {
  Comparison comparison{result.name, first.name};
  for (const Metric metric : std::views::keys(result.mean)) {
    std::vector<double> differences;
    for (const auto& [image, scores] : result.images) {
      const Scores& theirs = first.images.at(image);
      if (scores.contains(metric) && theirs.contains(metric)) {
        differences.push_back(scores.at(metric) - theirs.at(metric));
      }
    }
    if (differences.empty()) continue;
    comparison.differences[metric] = {sample_mean(differences), bootstrap_interval(differences),
                                      sign_flip_p(differences)};
  }
  return comparison;
}

void add_explained(Evaluation& evaluation) {
  if (!evaluation.human || !evaluation.centre.mean.contains(Metric::ig)) return;
  const double floor = evaluation.centre.mean.at(Metric::ig);
  const double gap = evaluation.human->mean.at(Metric::ig) - floor;
  if (gap < 1e-6) return;
  for (Result& result : evaluation.results) {
    result.explained = (result.mean.at(Metric::ig) - floor) / gap;
  }
}

std::string baseline_name(const std::variant<Baseline, Candidate>& baseline) {
  if (const auto* given = std::get_if<Candidate>(&baseline)) return given->name;
  return std::get<Baseline>(baseline) == Baseline::centre ? "centre" : "uniform";
}

void score_pictures(const std::vector<Candidate>& candidates, const Dataset& data,
                    const EvaluateOptions& options, Evaluation& evaluation) {
  const std::set<Metric> metrics(evaluation.metrics.begin(), evaluation.metrics.end());
  Evaluator evaluator(data, metrics, options);
  const std::vector<const Stimulus*>& pictures = evaluator.pictures();
  std::vector<std::size_t> by_size(pictures.size());
  std::ranges::iota(by_size, 0);
  std::ranges::stable_sort(by_size, {}, [&](std::size_t i) { return pictures[i]->size; });

  std::vector<Row> rows;
  rows.reserve(candidates.size());
  for (const Candidate& candidate : candidates) rows.emplace_back(candidate.name);
  Row centre("centre");
  Row human("human");
  Row background("background");
  std::vector<std::size_t> resized(candidates.size());
  std::size_t done = 0;
  std::mutex mutex;
  MemoryBudget budget;
  parallel_for(pictures.size(), resolve_threads(options.threads), [&](std::size_t i) {
    const Stimulus& stimulus = *pictures[by_size[i]];
    const MemoryBudget::Reservation memory(budget, kBytesAPixel * stimulus.size.area(),
                                           stimulus.image);
    const ImageScores image_scores = evaluator.score(by_size[i], candidates);
    const std::scoped_lock lock(mutex);
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      rows[c].add(stimulus, image_scores.candidates[c], metrics);
      resized[c] += image_scores.resized[c] ? 1 : 0;
    }
    centre.add(stimulus, image_scores.centre, metrics);
    human.add(stimulus, image_scores.human, metrics);
    background.add(stimulus, image_scores.background, metrics);
    if (options.on_progress) options.on_progress(++done, pictures.size());
  });

  for (std::size_t c = 0; c < candidates.size(); ++c) {
    evaluation.results.push_back(std::move(rows[c]).summarise(evaluation.metrics));
    if (resized[c] == 0) continue;
    evaluation.notes.push_back(
        message(candidates[c].name, ": maps resized to fit their pictures: ", resized[c], "."));
  }
  evaluation.centre = std::move(centre).summarise(evaluation.metrics, evaluator.centre_mixture());
  if (evaluator.human_mixture()) {
    evaluation.human = std::move(human).summarise(evaluation.metrics, evaluator.human_mixture());
  }
  if (std::ranges::any_of(metrics, is_on_masks)) {
    evaluation.background = std::move(background).summarise(evaluation.metrics);
  }
}

}  // namespace

Evaluation evaluate(const std::vector<Candidate>& candidates, const Dataset& data,
                    const EvaluateOptions& options) {
  data.require_gaze();
  Evaluation evaluation;
  evaluation.data = data.name;
  evaluation.protocol = options.protocol;
  evaluation.ground_truth = data.ground_truth;
  evaluation.ig_baseline = baseline_name(options.ig_baseline);
  std::vector<std::optional<Seen>> seen = find_seen(candidates, data, options.threads);
  std::optional<Dataset> unseen;
  if (options.skip_seen) {
    unseen = remove_seen(data, seen);
    evaluation.skipped_seen = data.stimuli.size() - unseen->stimuli.size();
  }
  choose_metrics(unseen ? *unseen : data, options.metrics, evaluation);
  score_pictures(candidates, unseen ? *unseen : data, options, evaluation);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    evaluation.results[i].description = candidates[i].description;
    evaluation.results[i].seen = std::move(seen[i]);
  }
  add_explained(evaluation);
  for (std::size_t i = 1; i < evaluation.results.size(); ++i) {
    evaluation.comparisons.push_back(compare(evaluation.results[i], evaluation.results.front()));
  }
  return evaluation;
}

}  // namespace fovea
