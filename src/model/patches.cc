#include "model/patches.h"

#include <algorithm>

#include "base/fail.h"
#include "imgproc/resample.h"

namespace fovea {

void Patches::validate() const {
  constexpr int kLongestSide = 2048;
  constexpr std::size_t kMostScales = 8;
  const auto is_side = [](int length) { return length >= 1 && length <= kLongestSide; };
  const auto is_scale = [&](int scale) { return is_side(scale) && scale % grid == 0; };
  if (!is_side(side) || !is_side(grid) || scales.empty() || scales.size() > kMostScales ||
      !std::ranges::all_of(scales, is_scale)) {
    fail(ErrorCode::corrupt, "its patches are out of range");
  }
}

int Patches::source(int scale, double location, int offset) const {
  const auto centre = static_cast<int>(location * scale + 1e-6);
  return std::clamp(centre - side / 2 + offset, 0, scale - 1);
}

std::vector<Rgb> Patches::scaled(const Rgb& picture) const {
  std::vector<Rgb> copies;
  copies.reserve(scales.size());
  for (const int scale : scales) copies.push_back(resize(picture, {scale, scale}));
  return copies;
}

Rgb Patches::mosaic(std::span<const Rgb> scaled, Point first, int cells) const {
  Size size{0, extent(std::ranges::max(scales), cells)};
  for (const int scale : scales) size.width += extent(scale, cells);
  Rgb out(size);
  for (int left = 0; const Rgb& picture : scaled) {
    const int scale = picture.size.width;
    const int length = extent(scale, cells);
    for (int y = 0; y < length; ++y) {
      const std::span<const std::uint8_t> row = picture.row(source(scale, first.y, y));
      for (int x = 0; x < length; ++x) {
        std::copy_n(&row[std::size_t{3} * source(scale, first.x, x)], 3, &out.at(left + x, y));
      }
    }
    left += length;
  }
  return out;
}

Rgb Patches::mosaic(const Rgb& picture) const {
  return mosaic(scaled(picture), {0.5 / grid, 0.5 / grid}, grid);
}

}  // namespace fovea
