#include <algorithm>
#include <array>
#include <format>

#include "base/names.h"
#include "fovea/report.h"
#include "report/sheet.h"
#include "tables/escape.h"
#include "tables/table.h"

namespace fovea {
namespace {

std::string join_cell(const Cell& cell) {
  return cell.detail.empty() ? cell.value : cell.value + ' ' + cell.detail;
}

std::string format_markdown(const Sheet& sheet) {
  std::string text = escape_markdown(sheet.caption) + "\n\n";
  for (const std::vector<Cell>& row : sheet.rows) {
    for (const Cell& cell : row) {
      text += "| " + join_cell({escape_markdown(cell.value), cell.detail}) + ' ';
    }
    text += "|\n";
    if (&row != &sheet.rows.front()) continue;
    for (std::size_t i = 0; i < row.size(); ++i) text += i == 0 ? "|---" : "|---:";
    text += "|\n";
  }
  return text;
}

// Empty where it is not known.
std::string seen_cell(const std::optional<Seen>& seen, const std::string& image) {
  if (seen && seen->images.contains(image)) return "1";
  return seen && seen->complete ? "0" : "";
}

// Needs no package. Intervals go on a line of their own, to keep the table narrow.
std::string format_latex(const Sheet& sheet) {
  std::string text = std::format(
      "\\begin{{table}}\n\\centering\n\\caption{{{}}}\n\\begin{{tabular}}{{l{}}}\n\\hline\n",
      escape_latex(sheet.caption), std::string(sheet.rows.front().size() - 1, 'c'));
  for (const std::vector<Cell>& row : sheet.rows) {
    const bool is_header = &row == &sheet.rows.front();
    std::string details;
    text += escape_latex(row.front().value);
    for (const Cell& cell : std::span(row).subspan(1)) {
      const std::string value = escape_latex(cell.value);
      text += " & " + (is_header || value.empty() ? value : '$' + value + '$');
      details += " & " + (cell.detail.empty() ? "" : "{\\scriptsize $" + cell.detail + "$}");
    }
    text += " \\\\\n" + (is_header ? "\\hline\n" : details + " \\\\\n");
  }
  return text + "\\hline\n\\end{tabular}\n\\end{table}\n";
}

}  // namespace

std::string format_text(const Sheet& sheet) {
  std::vector<std::string> lines(sheet.rows.front().size());
  for (const std::vector<Cell>& column : sheet.rows) {
    std::size_t width = 0;
    for (const Cell& cell : column) width = std::max(width, sanitise_text(join_cell(cell)).size());
    for (std::size_t i = 0; i < lines.size(); ++i) {
      lines[i] += std::format("{:{}}", sanitise_text(join_cell(column[i])), width + 3);
    }
  }
  std::string text = sanitise_text(sheet.caption) + "\n\n";
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  return text;
}

TableFormat parse_table_format(std::string_view name) {
  return parse_name<TableFormat>(std::to_array<std::string_view>({"text", "markdown", "latex"}),
                                 name, "format");
}

std::string score_table(const Evaluation& evaluation, TableFormat format) {
  std::string text;
  for (const Sheet& sheet : make_sheets(evaluation)) {
    if (!text.empty()) text += '\n';
    if (format == TableFormat::text) text += format_text(sheet);
    if (format == TableFormat::markdown) text += format_markdown(sheet);
    if (format == TableFormat::latex) text += format_latex(sheet);
  }
  return text;
}

std::string scores_csv(const Evaluation& evaluation) {
  std::string csv = "model,image";
  for (const Metric metric : evaluation.metrics) csv.append(",").append(to_string(metric));
  const bool has_seen = scores_a_model(evaluation);
  if (has_seen) csv += ",seen";
  for (const Result* result : list_rows(evaluation)) {
    for (const auto& [image, scores] : result->images) {
      csv += '\n' + csv_cell(result->name) + ',' + csv_cell(image);
      for (const Metric metric : evaluation.metrics) {
        csv += scores.contains(metric) ? std::format(",{:.9g}", scores.at(metric)) : ",";
      }
      if (has_seen) csv += ',' + seen_cell(result->seen, image);
    }
  }
  return csv + '\n';
}

}  // namespace fovea
