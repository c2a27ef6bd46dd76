#include <glib.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>
#include <span>

#include "core/fail.h"
#include "fovea/report.h"
#include "report/escape.h"
#include "report/plot.h"
#include "report/sheet.h"

namespace fovea {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 1000px; margin: 2em auto; padding: 0 1em; }
h1, h2, figcaption { overflow-wrap: anywhere; }
h2 { margin-top: 2em; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25em 1.5em .25em 0; text-align: left; white-space: nowrap; border-bottom: 1px solid #ddd; }
small, figcaption { color: #666; }
svg { max-width: 800px; }
.pictures { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr)); gap: 1.5em; }
figure { margin: 0; }
img { width: 49%; max-height: 260px; object-fit: contain; }
</style>
)";

constexpr std::string_view kKey =
    "<p><small><b>centre</b> ignores the picture, and is fitted on the other pictures. "
    "<b>human</b> "
    "predicts each observer from the others. <b>background</b> marks nothing as salient. "
    "<b>explained</b> is how far ig has come from centre to human.</small></p>\n";

std::string table(const Sheet& sheet) {
  std::string html = "<p>" + as_html(sheet.caption) + "</p>\n<div class=\"scroll\"><table>\n";
  for (const std::vector<Cell>& row : sheet.rows) {
    html += "<tr>";
    for (const Cell& cell : row) {
      const bool heads = &row == &sheet.rows.front() || &cell == &row.front();
      html += heads ? "<th>" + as_html(cell.value) + "</th>"
                    : std::format("<td>{} <small>{}</small></td>", cell.value, cell.detail);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string roc_curves(const Evaluation& evaluation) {
  Plot plot{"Mean over pictures",
            {"Share of pixels taken, from the highest", {0, 1}},
            {"Share of fixations found", {0, 1}}};
  for (const Result* result : rows_of(evaluation)) {
    if (result->roc.empty()) continue;
    Plot::Line& line = plot.lines.emplace_back(result->name);
    line.dashed = result->fitted.has_value();
    const auto steps = static_cast<double>(result->roc.size() - 1);
    for (const double found : result->roc) {
      line.points.push_back({static_cast<double>(line.points.size()) / steps, found});
    }
  }
  return plot.lines.empty() ? "" : "<h2>ROC curves</h2>\n" + as_svg({plot});
}

std::string thumbnail(const Prediction& heat, const Image& image, std::string_view what) {
  const Size full = image.size();
  const double scale = std::min(1.0, 400.0 / std::max(full.width, full.height));
  const Size small = {static_cast<int>(std::ceil(full.width * scale)),
                      static_cast<int>(std::ceil(full.height * scale))};
  const std::string jpeg = encode_jpeg(Prediction(heat.grid(), small).overlay(image));
  const std::unique_ptr<gchar, decltype(&g_free)> base64(
      g_base64_encode(reinterpret_cast<const guchar*>(jpeg.data()), jpeg.size()), &g_free);
  return std::format("<img alt=\"{}\" src=\"data:image/jpeg;base64,{}\">\n", what, base64.get());
}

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
    html += std::format("<figure>{}{}<figcaption>{}: {} {:.3f}</figcaption></figure>\n",
                        thumbnail(predicted, image, "Predicted"),
                        thumbnail(recorded_gaze(*stimulus, data.sigma_px), image, "Recorded"),
                        as_html(stimulus->name), to_string(metric), score);
  }
  return html + "</div>\n";
}

std::string best_and_worst(const Result& result, const Candidate& candidate, const Dataset& data,
                           Metric metric) {
  std::vector<Ranked> ranked;
  for (const Stimulus* stimulus : data.with_gaze()) {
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
      as_html(result.name), to_string(metric),
      figures(std::span(ranked).first(best), candidate, data, metric));
  if (worst == 0) return html;
  std::ranges::reverse(ranked);
  return html + std::format("<h3>Worst by {}</h3>\n{}", to_string(metric),
                            figures(std::span(ranked).first(worst), candidate, data, metric));
}

Metric ranking_metric(const std::vector<Metric>& metrics) {
  for (const Metric metric : {Metric::nss, Metric::cc}) {
    if (std::ranges::count(metrics, metric) > 0) return metric;
  }
  return metrics.front();
}

}  // namespace

std::string html_report(const Evaluation& evaluation, const std::vector<Candidate>& candidates,
                        const Dataset& data) {
  if (candidates.size() != evaluation.results.size()) {
    fail(ErrorCode::invalid_argument, "the report has ", candidates.size(), " candidates for ",
         evaluation.results.size(), " results. Give those that were evaluated.");
  }
  std::string html = std::format("{}<title>Scores on {}</title>\n<h1>Scores on {}</h1>\n", kHead,
                                 as_html(evaluation.data), as_html(evaluation.data));
  for (const Sheet& sheet : sheets_of(evaluation)) html += table(sheet.transposed());
  html += kKey;
  for (const auto* notes : {&data.notes, &evaluation.notes}) {
    for (const std::string& note : *notes) html += "<p><small>" + as_html(note) + "</small></p>\n";
  }
  html += roc_curves(evaluation);
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    html += best_and_worst(evaluation.results[i], candidates[i], data,
                           ranking_metric(evaluation.metrics));
  }
  return html + "</html>\n";
}

}  // namespace fovea
