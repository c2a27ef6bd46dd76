#include "report/page.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "tables/escape.h"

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
.pictures img { width: 49%; max-height: 260px; object-fit: contain; }
.drafts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 420px), 1fr)); gap: 1.5em; }
.marked { position: relative; width: fit-content; }
.marked img { display: block; max-width: 100%; }
.marked div { position: absolute; box-sizing: border-box; border: 2px solid #fff; outline: 1px solid #0008; }
.marked span { position: absolute; bottom: 100%; left: -3px; padding: 0 .4em; font-size: 12px; white-space: nowrap; background: #fff; }
</style>
)";

}  // namespace

std::string html_page(std::string_view title, const std::string& body) {
  return std::format("{0}<title>{1}</title>\n<h1>{1}</h1>\n{2}</html>\n", kHead, escape_html(title),
                     body);
}

std::string html_table(const Sheet& sheet) {
  std::string html = "<p>" + escape_html(sheet.caption) + "</p>\n<div class=\"scroll\"><table>\n";
  for (const std::vector<Cell>& row : sheet.rows) {
    html += "<tr>";
    for (const Cell& cell : row) {
      const bool heads = &row == &sheet.rows.front() || &cell == &row.front();
      html += heads ? "<th>" + escape_html(cell.value) + "</th>"
                    : std::format("<td>{} <small>{}</small></td>", cell.value, cell.detail);
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

}  // namespace fovea
