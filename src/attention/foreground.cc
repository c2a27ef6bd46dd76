#include "attention/foreground.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "imgproc/boxes.h"

namespace fovea {
namespace {

constexpr Size kSize = kForegroundGrid;
constexpr double kTolerance = 9;  // Levels: more than noise and compression leave at this size.

std::array<double, 3> median_of_row(const Rgb& picture, int y) {
  std::array<double, 3> colour{};
  std::vector<int> levels(picture.size.width);
  for (int c = 0; c < 3; ++c) {
    for (int x = 0; x < picture.size.width; ++x) levels[x] = picture.at(x, y, c);
    std::ranges::sort(levels);
    colour.at(c) = levels[levels.size() / 2];
  }
  return colour;
}

}  // namespace

std::optional<Box> find_foreground(const Rgb& small, Size picture) {
  const std::array<double, 3> top = median_of_row(small, 0);
  const std::array<double, 3> bottom = median_of_row(small, kSize.height - 1);
  std::optional<Box> content;
  int on_edges = 0;
  for (int y = 0; y < kSize.height; ++y) {
    for (int x = 0; x < kSize.width; ++x) {
      const auto differs = [&](int c) {
        return std::abs(small.at(x, y, c) -
                        std::lerp(top.at(c), bottom.at(c), y / (kSize.height - 1.0))) > kTolerance;
      };
      if (!differs(0) && !differs(1) && !differs(2)) continue;
      content = bounding_box(content.value_or(Box{x, y, 1, 1}), {x, y, 1, 1});
      if (x == 0 || y == 0 || x == kSize.width - 1 || y == kSize.height - 1) ++on_edges;
    }
  }
  // The subject may run off one edge.
  if (!content || on_edges > kSize.width / 2) return std::nullopt;
  return cells_to_pixels(*content, kSize, picture);
}

}  // namespace fovea
