#include "model/input_stage.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace fovea {

void InputStage::validate() const {
  constexpr int kLongestSide = 4096;
  constexpr int kLongestTiled = 32768;
  if (multiple < 1 || multiple > max_side || min_side < 1 || min_side > max_side ||
      max_side > (window > 0 ? kLongestTiled : kLongestSide) || min_side > kLongestSide ||
      pixels < 1) {
    fail(ErrorCode::invalid_argument,
         "the input size is impossible: pixels, multiple and min_side must be positive, and "
         "multiple and min_side at most max_side, which is at most ",
         kLongestSide, ", or ", kLongestTiled, " with a window");
  }
  if (window != 0 && (window < 2 * multiple || window % multiple != 0 || window > kLongestSide)) {
    fail(ErrorCode::invalid_argument, "the window must be a multiple of ", multiple, ", from ",
         2 * multiple, " to ", kLongestSide);
  }
  if (fixed &&
      !Size{kLongestSide, kLongestSide}.contains({fixed->width - 1.0, fixed->height - 1.0})) {
    fail(ErrorCode::invalid_argument, "the input's width and height must be 1 to ", kLongestSide);
  }
  if (patches) patches->validate();
  if (std::ranges::min(deviation) <= 0) {
    fail(ErrorCode::invalid_argument, "the input's deviation must be positive");
  }
}

Size InputStage::size_for(Size picture) const {
  if (fixed) return *fixed;
  const auto [short_side, long_side] = std::minmax(picture.width, picture.height);
  double scale = std::sqrt(pixels / static_cast<double>(picture.area()));
  // A screenshot of a long page has the page's width as its long side, so from an aspect of 3 on, a
  // tall picture is as wide as a tile is long.
  const double tallness =
      std::clamp((1.0 * picture.height / picture.width - 2.25) / 0.75, 0.0, 1.0);
  const double broad = std::lerp(min_side, std::max(min_side, window), tallness) / short_side;
  // A strip a few pixels across has no detail that would repay the many tiles.
  constexpr double kMostForBreadth = 4;
  constexpr double kMostForArea = 16;
  scale = std::min(scale, std::max(kMostForArea, std::sqrt(pixels) / long_side));
  scale = std::max(scale, std::min(broad, kMostForBreadth));
  scale = std::min(scale, static_cast<double>(max_side) / long_side);
  const auto scaled = [&](int side) {
    return multiple * std::max(1, static_cast<int>(std::lround(side * scale / multiple)));
  };
  return {scaled(picture.width), scaled(picture.height)};
}

bool InputStage::needs_tiling(Size scaled) const {
  const auto [short_side, long_side] = std::minmax(scaled.width, scaled.height);
  return window > 0 && 4 * long_side > 5 * window && long_side > 2 * short_side;
}

Size InputStage::tile_size(Size scaled) const {
  if (!needs_tiling(scaled)) return scaled;
  const int breadth = std::min(scaled.width, scaled.height);
  // A broader tile is shorter, to keep its area.
  const double multiples = 1.0 * window / multiple * std::min(1.0, 1.0 * min_side / breadth);
  const int length = multiple * std::max(2, static_cast<int>(std::lround(multiples)));
  return scaled.width > scaled.height ? Size{length, breadth} : Size{breadth, length};
}

Rgb InputStage::arrange(Rgb picture) const {
  if (patches) return patches->mosaic(picture);
  return picture;
}

}  // namespace fovea
