// Regions for people to read: one draft's, or several drafts' side by side.

#include <algorithm>
#include <format>
#include <functional>
#include <map>
#include <set>

#include "base/fail.h"
#include "fovea/report.h"
#include "pipeline/figure.h"
#include "report/page.h"
#include "report/short_names.h"
#include "tables/escape.h"

namespace fovea {
namespace {

constexpr std::string_view kCaveats =
    "<p><small>A share is the part of all first glances that a model expects inside a box. Lift is "
    "that share over the box's share of the area, so 1× is what its size alone would get. "
    "Hot spots are ranked by share, which is not the order in which people see them.</small></p>\n"
    "<p><small>This is a prediction, and no recording. The models “default” and “best” learned "
    "from gaze on "
    "photographs, web pages and adverts. Neither has seen gaze on phone screens or "
    "charts.</small></p>\n";

struct RegionColumn {
  std::string label;
  const std::vector<Region>* regions;
};

// A row for each name.
Sheet tabulate_regions(std::string caption, const std::vector<RegionColumn>& columns) {
  Sheet sheet{std::move(caption), {{{"region"}}}};
  std::map<std::string_view, std::size_t> rows;
  for (const auto& [label, regions] : columns) {
    sheet.rows.front().push_back({label});
    for (const Region& region : *regions) {
      const auto [row, is_new] = rows.try_emplace(region.name, sheet.rows.size());
      if (is_new) sheet.rows.emplace_back(1 + columns.size()).front() = {region.name};
      sheet.rows[row->second][sheet.rows.front().size() - 1] = {
          percent(region.attention), std::format("{:.1f}x", region.lift)};
    }
  }
  return sheet;
}

// One table, unless most of its cells would be empty. Then drafts with the same regions share one.
std::vector<std::vector<RegionColumn>> group_by_names(const std::vector<RegionColumn>& drafts) {
  std::set<std::string_view> all;
  std::size_t filled = 0;
  std::map<std::set<std::string_view>, std::size_t> numbers;
  std::vector<std::vector<RegionColumn>> groups;
  for (const RegionColumn& draft : drafts) {
    std::set<std::string_view> own;
    for (const Region& region : *draft.regions) own.insert(*all.insert(region.name).first);
    filled += own.size();
    const auto [entry, is_new] = numbers.try_emplace(std::move(own), groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(draft);
  }
  constexpr std::size_t kFewCells = 100;
  if (groups.size() > 1 && all.size() * drafts.size() <= kFewCells + 4 * filled) return {drafts};
  return groups;
}

Sheet tabulate_hot_spots(const BatchItem& draft, const std::string& name) {
  Sheet sheet = tabulate_regions(name + ": hot spots, by share of attention",
                                 {{"share and lift", &draft.regions}});
  sheet.rows.front().push_back({"x,y,width,height"});
  for (std::size_t i = 0; i < draft.regions.size(); ++i)
    sheet.rows[i + 1].push_back({to_string(draft.regions[i].box)});
  return sheet;
}

// Hot spots of one name in two drafts are not one thing, so only named regions are compared.
std::vector<Sheet> make_sheets(const std::vector<BatchItem>& drafts,
                               const std::function<std::string(const BatchItem&)>& get_name) {
  std::vector<Sheet> sheets;
  std::vector<RegionColumn> named;
  for (const BatchItem& draft : drafts) {
    if (draft.regions.front().is_hot_spot) {
      sheets.push_back(tabulate_hot_spots(draft, get_name(draft)));
    } else {
      named.push_back({get_name(draft), &draft.regions});
    }
    std::vector<RegionColumn> screens;
    screens.reserve(draft.screens.size());
    for (const Screen& screen : draft.screens)
      screens.push_back({message("from y = ", screen.box.y), &screen.regions});
    if (screens.empty()) continue;
    sheets.push_back(
        tabulate_regions(get_name(draft) + ": shares of each screen", screens).transposed());
    sheets.back().rows[0][0] = {"screen"};
  }
  std::vector<Sheet> all;
  for (const std::vector<RegionColumn>& group : group_by_names(named))
    all.push_back(tabulate_regions("Share of attention, and lift", group));
  std::ranges::move(sheets, std::back_inserter(all));
  return all;
}

}  // namespace

std::string regions_table(const std::vector<BatchItem>& drafts) {
  std::string text;
  for (const Sheet& sheet :
       make_sheets(drafts, [](const BatchItem& draft) { return draft.image.string(); }))
    text += (text.empty() ? "" : "\n") + format_text(sheet.transposed());
  return text;
}

std::string regions_report(const std::vector<BatchItem>& drafts) {
  std::vector<std::string> paths;
  paths.reserve(drafts.size());
  for (const BatchItem& draft : drafts) paths.push_back(draft.image);
  const auto get_name = [names = shorten_paths(paths)](const BatchItem& draft) {
    return names.at(draft.image);
  };
  std::string body = "<div class=\"drafts\">\n";
  for (const BatchItem& draft : drafts) {
    body += std::format("<figure><figcaption><p>{}</p></figcaption>{}</figure>\n",
                        escape_html(get_name(draft)), draft.figure);
  }
  body += "</div>\n";
  for (const Sheet& sheet : make_sheets(drafts, get_name)) body += html_table(sheet);
  return html_page("Where attention goes", body.append(kCaveats));
}

}  // namespace fovea
