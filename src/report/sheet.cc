#include "report/sheet.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "fovea/report.h"

namespace fovea {
namespace {

// Never "-0.000".
double round_for_display(double value) { return std::round(value * 1000) / 1000 + 0.0; }

std::string interval(Bounds bounds) {
  return std::format("[{:.3f}, {:.3f}]", round_for_display(bounds.low),
                     round_for_display(bounds.high));
}

std::vector<Cell> header(const std::string& label, const Evaluation& evaluation) {
  std::vector<Cell> cells = {{label}};
  for (const Metric metric : evaluation.metrics) cells.push_back({std::string(to_string(metric))});
  return cells;
}

std::string caption(const Evaluation& evaluation) {
  const std::size_t pictures = evaluation.centre.images.size();
  std::string text =
      std::format("{}: {} picture{}, {} protocol. Means with 95% intervals.", evaluation.data,
                  pictures, pictures == 1 ? "" : "s", to_string(evaluation.protocol));
  if (std::ranges::contains(evaluation.metrics, Metric::ig)) {
    text += std::format(" ig is in bits over {}.", evaluation.ig_baseline);
  }
  if (!std::ranges::all_of(evaluation.metrics, is_on_fixations)) {
    text += evaluation.ground_truth == GroundTruth::maps
                ? " The ground truth is the set's own maps."
                : " The ground truth is the blurred fixations.";
  }
  std::string lower;
  for (const Metric metric : evaluation.metrics) {
    if (lower_is_better(metric))
      lower.append(lower.empty() ? "" : " and ").append(to_string(metric));
  }
  if (!lower.empty()) text += std::format(" Lower is better for {}.", lower);
  for (const Result& result : evaluation.results) {
    if (!result.description.empty())
      text += std::format(" {}: {}", result.name, result.description);
  }
  for (const std::string& warning : seen_warnings(evaluation)) text += ' ' + warning;
  return text;
}

std::string count_seen(const Result& result) {
  if (!result.seen) return {};
  const auto& [images, complete] = *result.seen;
  if (complete) return std::to_string(images.size());
  return images.empty() ? "?" : std::format("{}+", images.size());
}

Sheet scores(const Evaluation& evaluation) {
  const bool explains = std::ranges::any_of(
      evaluation.results, [](const Result& result) { return result.explained.has_value(); });
  Sheet sheet{caption(evaluation), {header("", evaluation)}};
  if (explains) sheet.rows.back().push_back({"explained"});
  if (scores_a_model(evaluation)) sheet.rows.back().push_back({"seen in training"});
  for (const Result* result : list_rows(evaluation)) {
    std::vector<Cell>& row = sheet.rows.emplace_back(1, Cell{result->name});
    for (const Metric metric : evaluation.metrics) {
      row.emplace_back();
      if (!result->mean.contains(metric)) continue;
      row.back() = {std::format("{:.3f}", round_for_display(result->mean.at(metric))),
                    interval(result->ci95.at(metric))};
    }
    if (explains)
      row.push_back({result->explained ? std::format("{:.1f}%", 100 * *result->explained) : ""});
    if (scores_a_model(evaluation)) row.push_back({count_seen(*result)});
  }
  return sheet;
}

Sheet differences(const Evaluation& evaluation) {
  Sheet sheet{std::format("Differences from {}, with 95% intervals and a paired test's p.",
                          evaluation.results.front().name),
              {header("", evaluation)}};
  for (const Comparison& comparison : evaluation.comparisons) {
    std::vector<Cell>& row = sheet.rows.emplace_back(1, Cell{comparison.name});
    for (const Metric metric : evaluation.metrics) {
      row.emplace_back();
      if (!comparison.differences.contains(metric)) continue;
      const auto& [mean, ci95, p] = comparison.differences.at(metric);
      row.back() = {std::format("{:+.3f}", round_for_display(mean)),
                    std::format("{} p={:.4f}", interval(ci95), p)};
    }
  }
  return sheet;
}

}  // namespace

Sheet Sheet::transposed() const {
  Sheet out{caption, std::vector<std::vector<Cell>>(rows.front().size())};
  for (const std::vector<Cell>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) out.rows[i].push_back(row[i]);
  }
  return out;
}

std::vector<Sheet> make_sheets(const Evaluation& evaluation) {
  std::vector<Sheet> sheets = {scores(evaluation)};
  if (!evaluation.comparisons.empty()) sheets.push_back(differences(evaluation));
  return sheets;
}

bool scores_a_model(const Evaluation& evaluation) {
  return std::ranges::any_of(evaluation.results,
                             [](const Result& result) { return result.seen.has_value(); });
}

std::vector<std::string> seen_warnings(const Evaluation& evaluation) {
  std::vector<std::string> warnings;
  for (const Result& result : evaluation.results) {
    if (!result.seen) continue;
    if (const std::size_t count = result.seen->images.size(); count > 0) {
      warnings.push_back(std::format("{} was trained on {} of the {} scored pictures.", result.name,
                                     count, result.images.size()));
    }
    if (!result.seen->complete) {
      warnings.push_back(
          std::format("{} does not record all the pictures that it was trained on, and some may be "
                      "among these.",
                      result.name));
    }
  }
  if (evaluation.skipped_seen > 0) {
    warnings.push_back(
        std::format("Pictures left out, as seen in training: {}.", evaluation.skipped_seen));
  }
  return warnings;
}

std::vector<const Result*> list_rows(const Evaluation& evaluation) {
  std::vector<const Result*> rows;
  rows.reserve(evaluation.results.size() + 3);
  for (const Result& result : evaluation.results) rows.push_back(&result);
  rows.push_back(&evaluation.centre);
  if (evaluation.human) rows.push_back(&*evaluation.human);
  if (evaluation.background) rows.push_back(&*evaluation.background);
  return rows;
}

}  // namespace fovea
