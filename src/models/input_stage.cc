#include "models/input_stage.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/fail.h"

namespace fovea {

void InputStage::validate() const {
  constexpr int kLongestSide = 4096;
  if (multiple < 1 || multiple > max_side || min_side < 1 || min_side > max_side ||
      max_side > kLongestSide || pixels < 1) {
    fail(ErrorCode::invalid_argument,
         "the input size is impossible: pixels, multiple and min_side must be positive, and "
         "multiple and min_side at most max_side, which is at most ",
         kLongestSide);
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
  scale = std::max(scale, static_cast<double>(min_side) / short_side);
  scale = std::min(scale, static_cast<double>(max_side) / long_side);
  const auto scaled = [&](int side) {
    return multiple * std::max(1, static_cast<int>(std::lround(side * scale / multiple)));
  };
  return {scaled(picture.width), scaled(picture.height)};
}

Rgb InputStage::arranged(Rgb picture) const {
  if (patches) return patches->mosaic(picture);
  return picture;
}

void InputStage::normalise(const Rgb& picture, std::span<float> out) const {
  std::array<std::array<float, 256>, 3> table{};
  for (std::size_t c = 0; c < 3; ++c) {
    for (std::size_t level = 0; level < 256; ++level) {
      table[c][level] = (static_cast<float>(level) / 255 - mean[c]) / deviation[c];
    }
  }
  for (std::size_t i = 0; i < picture.values.size(); i += 3) {
    for (std::size_t c = 0; c < 3; ++c) out[i + c] = table[c][picture.values[i + c]];
  }
}

}  // namespace fovea
