#include "train/curves.h"

#include <algorithm>
#include <format>
#include <span>

#include "report/plot.h"
#include "tables/table.h"

namespace fovea {
namespace {

// Batches are noisy, so each point is the mean of a hundredth of the run.
Plot::Line moving_average(std::span<const LogRow> log, double LogRow::* measure) {
  Plot::Line line{"training", {}};
  for (const std::size_t width = log.size() / 100 + 1; !log.empty();) {
    const std::span<const LogRow> part = log.first(std::min(width, log.size()));
    double mean = 0;
    for (const LogRow& row : part) mean += row.*measure / static_cast<double>(part.size());
    line.points.push_back({static_cast<double>(part.back().step), mean});
    log = log.subspan(part.size());
  }
  return line;
}

Plot make_plot(const std::string& title, const std::vector<Plot::Line>& lines, int steps) {
  std::vector<double> values;
  for (const Plot::Line& line : lines) {
    for (const Point point : line.points) values.push_back(point.y);
  }
  const auto [low, high] = std::ranges::minmax(values);
  const double margin = std::max(0.05 * (high - low), 1e-3 * (1 + std::abs(high)));
  return {title,
          {"Step", {0, static_cast<double>(steps)}},
          {title, {low - margin, high + margin}},
          lines};
}

}  // namespace

std::string log_as_csv(const std::vector<LogRow>& log, const Recipe& recipe) {
  std::string csv = recipe.learns_density() ? "step,stage,loss,bits" : "step,stage,loss,accuracy";
  for (const std::string& name : recipe.validation_names()) csv += ',' + csv_cell("nss " + name);
  for (const LogRow& row : log) {
    csv += std::format("\n{},{},{:.4f},{:.4f}", row.step, csv_cell(row.stage), row.loss, row.score);
    for (std::size_t set = 0; set < recipe.validation_names().size(); ++set) {
      csv += set < row.nss.size() ? std::format(",{:.4f}", row.nss[set]) : ",";
    }
  }
  return csv + '\n';
}

std::string log_as_svg(const std::vector<LogRow>& log, const Recipe& recipe) {
  const int steps = log.back().step;
  const char* score = recipe.learns_density() ? "Bits over uniform" : "Pixel accuracy";
  std::vector<Plot> plots = {make_plot("Loss", {moving_average(log, &LogRow::loss)}, steps),
                             make_plot(score, {moving_average(log, &LogRow::score)}, steps)};
  std::vector<Plot::Line> validation;
  for (const LogRow& row : log) {
    for (std::size_t set = 0; set < row.nss.size(); ++set) {
      if (set == validation.size()) validation.push_back({recipe.validation_names().at(set), {}});
      validation[set].points.push_back({static_cast<double>(row.step), row.nss[set]});
    }
  }
  if (!validation.empty()) plots.push_back(make_plot("NSS", validation, steps));
  return draw_svg(plots);
}

}  // namespace fovea
