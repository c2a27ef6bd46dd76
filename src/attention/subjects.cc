#include "attention/subjects.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "attention/foreground.h"
#include "attention/hot_spots.h"
#include "attention/text_lines.h"
#include "imgproc/boxes.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

using Kind = Subject::Kind;

// Gaze gathers in the middle of a thing, which reaches this far past its hot spot.
constexpr double kSpotMargin = 0.35;
constexpr double kZoomMargin = 0.1;

// 0 up to `low`, and 1 from `high` on.
double ramp(double value, double low, double high) {
  return std::clamp((value - low) / (high - low), 0.0, 1.0);
}

// By fractions of its own sides.
Box extend(Box box, double above, double beside, double below, Size picture) {
  const auto part = [](double fraction, int side) {
    return static_cast<int>(std::lround(fraction * side));
  };
  const int left = part(beside, box.width);
  const int top = part(above, box.height);
  return intersection(
      {box.x - left, box.y - top, box.width + 2 * left, box.height + top + part(below, box.height)},
      full_box(picture));
}

}  // namespace

double fraction_inside(Box part, Box box) {
  return static_cast<double>(intersection(part, box).size().area()) /
         static_cast<double>(std::max<std::size_t>(1, part.size().area()));
}

Subjects::Subjects(const Prediction& prediction, const Rgb& small)
    : picture_(prediction.size()), density_(prediction.grid(), picture_) {
  add_heads(prediction.heads());
  if (!small.values.empty()) add_text(small);
  add_hot_spots(prediction);
  main_ = bound_main();
  if (small.values.empty()) return;
  if (const std::optional<Box> box = find_foreground(resize(small, kForegroundGrid), picture_)) {
    all_.push_back(
        {Kind::foreground, *box, expand(*box, kZoomMargin / 4, picture_), attention(*box)});
    main_ = expand(*box, kZoomMargin, picture_);
  }
}

double Subjects::attention(Box box) const { return std::min(1.0, density_.sum(box)); }

void Subjects::add_heads(const std::vector<Head>& heads) {
  const double screen = std::min(picture_.height, 2 * picture_.width);  // Of a long page too.
  for (const Head& head : heads) {
    const Box box = intersection(head.box, full_box(picture_));
    if (box.size().area() == 0) continue;
    const Box framed = extend(box, 0.25, 0.15, 0.15, picture_);
    all_.push_back({Kind::head, box, framed, attention(framed),
                    ramp(head.score, 0.1, 0.55) * ramp(head.box.height / screen, 0.02, 0.06)});
  }
}

void Subjects::add_text(const Rgb& small) {
  constexpr std::size_t kMostLines = 24;
  std::vector<Subject> lines;
  for (const Box box : find_text_lines(small, picture_)) {
    const Box framed = extend(box, 0.3, 0.4 * box.height / box.width, 0.3, picture_);
    const bool is_on_a_head = std::ranges::any_of(all_, [&](const Subject& head) {
      return head.confidence == 1 && fraction_inside(box, head.box) > 0.9;
    });
    const double own = attention(framed);
    // People look at text, which tells it from a fence or a row of windows.
    const double confidence = ramp(compute_lift(own, framed, picture_), 0.5, 1.5);
    if (!is_on_a_head && confidence > 0)
      lines.push_back({Kind::text, box, framed, own, confidence});
  }
  std::ranges::stable_sort(lines, std::greater(), &Subject::attention);
  lines.resize(std::min(lines.size(), kMostLines));
  all_.append_range(lines);
}

void Subjects::add_hot_spots(const Prediction& prediction) {
  for (const HotSpot& spot : find_hot_spots(prediction)) {
    double explained = 0;
    for (const Subject& other : all_) {
      if (other.kind == Kind::head)
        explained += other.confidence * attention(intersection(other.framed, spot.box));
    }
    const Box framed = expand(spot.box, kSpotMargin, picture_);
    all_.push_back({Kind::hot_spot, spot.box, framed,
                    spot.attention * (1 - ramp(explained / spot.attention, 0, 0.7)),
                    ramp(spot.lift, 10, 20)});
  }
}

// All that draws nearly as much attention as the first, with shoulders, and with whole lines.
Box Subjects::bound_main() const {
  constexpr double kLeastFraction = 0.5;
  // A head outweighs the body below it, and a compact thing a broad area.
  const auto weight = [](const Subject& own) {
    return own.attention * (0.5 + (own.kind == Kind::head ? 3 : 0.5) * own.confidence);
  };
  const double most = weight(std::ranges::max(all_, {}, weight));
  std::optional<Box> main;
  for (const Subject& own : all_) {
    if (weight(own) < kLeastFraction * most) continue;
    const Box wanted = own.kind == Kind::head
                           ? extend(own.box, 0.25, 0.3, 0.4, picture_)
                           : expand(own.box, std::lerp(0.0, kSpotMargin, own.confidence), picture_);
    main = bounding_box(main.value_or(wanted), wanted);
  }
  const Box core = main.value_or(full_box(picture_));
  Box whole = core;
  for (const Subject& line : all_) {
    if (line.kind == Kind::text && line.confidence == 1 && fraction_inside(line.box, core) > 0.2)
      whole = bounding_box(whole, line.framed);
  }
  return whole;
}

std::optional<Box> Subjects::find_cut(Box box) const {
  for (const auto& [kind, own, framed, attention, confidence] : all_) {
    const bool matters = kind == Kind::head || attention >= (kind == Kind::text ? 0.05 : 0.25);
    const double inside = fraction_inside(own, box);
    const double whole = kind == Kind::head || kind == Kind::hot_spot ? 0.9 : 0.97;
    if (confidence >= 0.8 && matters && inside > 0.1 && inside < whole) return framed;
  }
  return std::nullopt;
}

Box Subjects::grow_until_uncut(Box box) const {
  while (const std::optional<Box> cut = find_cut(box)) box = bounding_box(box, *cut);
  return box;
}

}  // namespace fovea
