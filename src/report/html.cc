#include <algorithm>
#include <format>
#include <ranges>
#include <span>

#include "base/fail.h"
#include "fovea/report.h"
#include "pipeline/figure.h"
#include "report/page.h"
#include "report/plot.h"
#include "report/sheet.h"
#include "report/short_names.h"
#include "tables/escape.h"

namespace fovea {
namespace {

constexpr std::string_view kKey =
    "<p><small><b>centre</b> ignores the picture, and is fitted on the other pictures. "
    "<b>human</b> predicts each observer from the others. <b>background</b> marks nothing as "
    "salient. "
    "<b>explained</b> is how far ig has come from centre to human.</small></p>\n";

std::string roc_curves(const Evaluation& evaluation) {
  Plot plot{"Mean over pictures",
            {"Share of pixels taken, from the highest", {0, 1}},
            {"Share of fixations found", {0, 1}}};
  for (const Result* result : list_rows(evaluation)) {
    if (result->roc.empty()) continue;
    Plot::Line& line = plot.lines.emplace_back(result->name);
    line.dashed = result->fitted.has_value();
    const auto steps = static_cast<double>(result->roc.size() - 1);
    for (const double found : result->roc) {
      line.points.push_back({static_cast<double>(line.points.size()) / steps, found});
    }
  }
  return plot.lines.empty() ? "" : "<h2>ROC curves</h2>\n" + draw_svg({plot});
}

constexpr Size kThumbnail = {400, 400};

struct Ranked {
  const Stimulus* stimulus;
  double score;
};

std::string figures(std::span<const Ranked> pictures, const Candidate& candidate,
                    const Dataset& data, Metric metric) {
  std::string html = "<div class=\"pictures\">\n";
  for (const auto& [stimulus, score] : pictures) {
    const Image image = Image::open(stimulus->image);
    const Prediction predicted =
        Prediction::from_map(candidate.estimate(*stimulus).map, stimulus->size);
    html += std::format(
        "<figure>{}{}<figcaption>{}: {} {:.3f}</figcaption></figure>\n",
        html_overlay(predicted, image, kThumbnail, "Predicted"),
        html_overlay(recorded_gaze(*stimulus, data.sigma_px), image, kThumbnail, "Recorded"),
        escape_html(stimulus->name), to_string(metric), score);
  }
  return html + "</div>\n";
}

std::string best_and_worst(const Result& result, const Candidate& candidate, const Dataset& data,
                           Metric metric) {
  std::vector<Ranked> ranked;
  for (const Stimulus* stimulus : data.with_gaze()) {
    if (!result.images.contains(stimulus->name)) continue;  // It was seen in training.
    const Scores& scores = result.images.at(stimulus->name);
    if (scores.contains(metric)) ranked.push_back({stimulus, scores.at(metric)});
  }
  std::ranges::stable_sort(ranked, {}, [&](const Ranked& picture) {
    return lower_is_better(metric) ? picture.score : -picture.score;
  });
  constexpr std::size_t kShown = 4;
  const std::size_t best = std::min(kShown, (ranked.size() + 1) / 2);
  const std::size_t worst = std::min(kShown, ranked.size() - best);

  std::string html = std::format(
      "<h2>{}</h2>\n<p>The prediction is on the left, and the recorded gaze on the right.</p>\n"
      "<h3>Best by {}</h3>\n{}",
      escape_html(result.name), to_string(metric),
      figures(std::span(ranked).first(best), candidate, data, metric));
  if (worst == 0) return html;
  std::ranges::reverse(ranked);
  return html + std::format("<h3>Worst by {}</h3>\n{}", to_string(metric),
                            figures(std::span(ranked).first(worst), candidate, data, metric));
}

Metric ranking_metric(const std::vector<Metric>& metrics) {
  for (const Metric metric : {Metric::nss, Metric::cc}) {
    if (std::ranges::contains(metrics, metric)) return metric;
  }
  return metrics.front();
}

// Also with the data set's notes among its own.
Evaluation with_short_paths(Evaluation evaluation, const Dataset& data) {
  std::vector<std::string> paths = {evaluation.ig_baseline, data.folder};
  for (const Result& result : evaluation.results) paths.push_back(result.name);
  const std::map<std::string, std::string> names = shorten_paths(paths);
  evaluation.ig_baseline = names.at(evaluation.ig_baseline);
  for (Result& result : evaluation.results) result.name = names.at(result.name);
  for (Comparison& comparison : evaluation.comparisons) comparison.name = names.at(comparison.name);
  evaluation.notes.insert(evaluation.notes.begin(), data.notes.begin(), data.notes.end());
  for (std::string& note : evaluation.notes) {
    // In reverse, so that a folder comes after what it holds.
    for (const auto& [path, name] : std::views::reverse(names)) {
      if (note.starts_with(path)) note.replace(0, path.size(), name);
    }
  }
  return evaluation;
}

}  // namespace

std::string html_report(const Evaluation& evaluation, const std::vector<Candidate>& candidates,
                        const Dataset& data) {
  const Evaluation shown = with_short_paths(evaluation, data);
  if (candidates.size() != shown.results.size()) {
    fail(ErrorCode::invalid_argument, "the report has ", candidates.size(), " candidates for ",
         shown.results.size(), " results. Give those that were evaluated.");
  }
  std::string html;
  for (const Sheet& sheet : make_sheets(shown)) html += html_table(sheet.transposed());
  html += kKey;
  for (const std::string& note : shown.notes)
    html += "<p><small>" + escape_html(note) + "</small></p>\n";
  html += roc_curves(shown);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    html += best_and_worst(shown.results[i], candidates[i], data, ranking_metric(shown.metrics));
  }
  return html_page("Scores on " + shown.data, html);
}

}  // namespace fovea
