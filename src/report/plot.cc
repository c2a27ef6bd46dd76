#include "report/plot.h"

#include <array>
#include <cmath>
#include <format>

#include "tables/escape.h"

namespace fovea {
namespace {

// Okabe and Ito's colours, which the colour blind can tell apart.
constexpr auto kColours =
    std::to_array({"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"});

constexpr double kLeft = 64;
constexpr double kTop = 32;
constexpr double kSide = 360;

double across(const Plot& plot, double x) {
  return kLeft + kSide * (x - plot.x.range.low) / (plot.x.range.high - plot.x.range.low);
}

double down(const Plot& plot, double y) {
  return kTop + kSide * (plot.y.range.high - y) / (plot.y.range.high - plot.y.range.low);
}

// Multiples of 1, 2 or 5 times a power of ten.
std::vector<double> ticks(Bounds range) {
  const double least_step = (range.high - range.low) / 7;
  const double power = std::pow(10, std::floor(std::log10(least_step)));
  double step = 10 * power;
  for (const double factor : {5, 2, 1}) {
    if (factor * power >= least_step) step = factor * power;
  }
  std::vector<double> values;
  for (auto i = std::lround(std::ceil(range.low / step - 1e-9));; ++i) {
    const double value = static_cast<double>(i) * step;
    if (value > range.high + 1e-9 * step) return values;
    values.push_back(value);
  }
}

std::string label(Point at, std::string_view anchor, std::string_view text) {
  return std::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", at.x, at.y,
                     anchor, escape_html(text));
}

std::string axes(const Plot& plot) {
  std::string svg;
  for (const double x : ticks(plot.x.range)) {
    svg += std::format(R"(<path d="M{:.1f} {}v{}" stroke="#ddd"/>)", across(plot, x), kTop, kSide);
    svg += label({across(plot, x), kTop + kSide + 18}, "middle", std::format("{:g}", x));
  }
  for (const double y : ticks(plot.y.range)) {
    svg += std::format(R"(<path d="M{} {:.1f}h{}" stroke="#ddd"/>)", kLeft, down(plot, y), kSide);
    svg += label({kLeft - 8, down(plot, y) + 4}, "end", std::format("{:g}", y));
  }
  return svg + label({kLeft + kSide / 2, 18}, "middle", plot.title) +
         label({kLeft + kSide / 2, kTop + kSide + 40}, "middle", plot.x.label) +
         "<g transform=\"rotate(-90)\">" + label({-kTop - kSide / 2, 16}, "middle", plot.y.label) +
         "</g>";
}

std::string curves(const Plot& plot) {
  std::string svg;
  for (std::size_t i = 0; i < plot.lines.size(); ++i) {
    const Plot::Line& line = plot.lines[i];
    const double key = kTop + 8 + 20 * static_cast<double>(i);
    std::string path = std::format("M{} {}h24", kLeft + kSide + 20, key);
    for (char command = 'M'; const Point point : line.points) {
      path += std::format("{}{:.1f} {:.1f}", command, across(plot, point.x), down(plot, point.y));
      command = 'L';
    }
    if (line.points.size() == 1) path += "h-6";
    svg += std::format(R"(<path d="{}" fill="none" stroke="{}" stroke-width="2"{}/>)", path,
                       kColours.at(i % kColours.size()),
                       line.dashed ? R"( stroke-dasharray="6 3")" : "");
    svg += label({kLeft + kSide + 52, key + 4}, "start", line.name);
  }
  return svg;
}

}  // namespace

std::string draw_svg(const std::vector<Plot>& plots) {
  constexpr std::size_t kHeight = 444;
  std::string svg = std::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {0}" font-family="sans-serif" )"
      R"(font-size="13"><rect width="800" height="{0}" fill="#fff"/>)",
      kHeight * plots.size());
  for (std::size_t i = 0; i < plots.size(); ++i) {
    svg += std::format(R"svg(<g transform="translate(0 {})">{}{}</g>)svg", kHeight * i,
                       axes(plots[i]), curves(plots[i]));
  }
  return svg + "</svg>\n";
}

}  // namespace fovea
