// Regions for people to read: one draft's, or several drafts' side by side.

#include <algorithm>
#include <format>

#include "core/fail.h"
#include "fovea/report.h"
#include "report/escape.h"
#include "report/page.h"

namespace fovea {
namespace {

constexpr std::string_view kCaveats =
    "<p><small>A share is the part of all first glances that a model expects inside a box. Lift is "
    "that share over the box's share of the area, so 1× is what its size alone would get. Hot "
    "spots "
    "are ranked by share, which is not the order in which people see them.</small></p>\n"
    "<p><small>This is a prediction, and no recording. The models learned from the gaze of people "
    "who freely viewed photographs, and are untested against gaze on web pages and "
    "designs.</small></p>\n";

std::string percent(double share) { return std::format("{:.1f}%", 100 * share); }

struct Column {
  std::string label;
  const std::vector<Region>* regions;
};

// A row for each name.
Sheet compared(std::string caption, const std::vector<Column>& columns) {
  Sheet sheet{std::move(caption), {{{"region"}}}};
  for (const auto& [label, regions] : columns) {
    sheet.rows.front().push_back({label});
    for (const Region& region : *regions) {
      auto row = std::find_if(sheet.rows.begin() + 1, sheet.rows.end(),
                              [&](const auto& cells) { return cells[0].value == region.name; });
      if (row == sheet.rows.end())
        row = sheet.rows.insert(row, std::vector<Cell>(1 + columns.size()));
      row->front() = {region.name};
      row->at(sheet.rows.front().size() - 1) = {percent(region.attention),
                                                std::format("{:.1f}x", region.lift)};
    }
  }
  return sheet;
}

Sheet spots_of(const BatchItem& draft) {
  Sheet sheet = compared(draft.image.string() + ": hot spots, by share of attention",
                         {{"share and lift", &draft.regions}});
  sheet.rows.front().push_back({"x,y,width,height"});
  for (std::size_t i = 0; i < draft.regions.size(); ++i)
    sheet.rows[i + 1].push_back({to_string(draft.regions[i].box)});
  return sheet;
}

// Hot spots of one name in two drafts are not one thing, so only named regions are compared.
std::vector<Sheet> sheets_of(const std::vector<BatchItem>& drafts) {
  std::vector<Sheet> sheets;
  std::vector<Column> named;
  for (const BatchItem& draft : drafts) {
    if (draft.regions.front().is_hot_spot) {
      sheets.push_back(spots_of(draft));
    } else {
      named.push_back({draft.image.string(), &draft.regions});
    }
    std::vector<Column> screens;
    screens.reserve(draft.screens.size());
    for (const Screen& screen : draft.screens)
      screens.push_back({message("from y = ", screen.box.y), &screen.regions});
    if (screens.empty()) continue;
    sheets.push_back(
        compared(draft.image.string() + ": shares of each screen", screens).transposed());
    sheets.back().rows[0][0] = {"screen"};
  }
  if (!named.empty())
    sheets.insert(sheets.begin(), compared("Share of attention, and lift", named));
  return sheets;
}

}  // namespace

std::string regions_table(const std::vector<BatchItem>& drafts) {
  std::string text;
  for (const Sheet& sheet : sheets_of(drafts))
    text += (text.empty() ? "" : "\n") + as_text(sheet.transposed());
  return text;
}

std::string regions_figure(const BatchItem& draft, const Prediction& prediction,
                           const Image& image) {
  std::string boxes;
  for (const Region& region : draft.regions) {
    const Box box = region.box;
    const auto across = [&](int pixels) { return 100.0 * pixels / draft.size.width; };
    const auto down = [&](int pixels) { return 100.0 * pixels / draft.size.height; };
    boxes += std::format(
        "<div style=\"left:{:.2f}%;top:{:.2f}%;width:{:.2f}%;height:{:.2f}%\"><span>{} "
        "<b>{}</b></span></div>\n",
        across(box.x), down(box.y), across(box.width), down(box.height), as_html(region.name),
        percent(region.attention));
  }
  return std::format(
      "<figure><figcaption><p>{}</p></figcaption><div class=\"marked\">{}{}</div></figure>\n",
      as_html(draft.image.string()), html_overlay(prediction, image, {1000, 12000}, "Its heat map"),
      boxes);
}

std::string regions_report(const std::vector<BatchItem>& drafts) {
  std::string body = "<div class=\"drafts\">\n";
  for (const BatchItem& draft : drafts) body += draft.figure;
  body += "</div>\n";
  for (const Sheet& sheet : sheets_of(drafts)) body += html_table(sheet);
  return html_page("Where attention goes", body.append(kCaveats));
}

}  // namespace fovea
