#include "fovea/prediction.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "imgproc/kernels.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

FilteredRows upsample_rows(const Map& grid, Size size) {
  return {grid, resize_filter(grid.size.width, size.width, Interpolation::linear),
          resize_filter(grid.size.height, size.height, Interpolation::linear)};
}

ValueRange find_range(FilteredRows& rows, int height) {
  ValueRange range{std::numeric_limits<float>::max(), 0};
  for (int y = 0; y < height; ++y) {
    const auto [least, most] = fovea::find_range(rows.row(y));
    range = {std::min(range.least, least), std::max(range.most, most)};
  }
  return range;
}

}  // namespace

Prediction::Prediction(Map grid, Size size, Map margin)
    : grid_(std::move(grid)), size_(size), margin_(std::move(margin)) {
  const auto is_valid = [](float v) { return v >= 0 && std::isfinite(v); };
  if (size.width < 1 || size.height < 1 || grid_.values.empty() ||
      grid_.values.size() != grid_.size.area() || margin_.values.size() != margin_.size.area() ||
      !std::ranges::all_of(grid_.values, is_valid)) {
    fail(ErrorCode::invalid_argument,
         "a prediction needs a positive size, and a grid of finite values that are not negative.");
  }
  // As one cell, a flat grid is known for what it is, and has its focus in the middle.
  if (const auto [least, peak] = std::ranges::minmax(grid_.values); least == peak)
    grid_ = Map({1, 1});
  normalise(grid_);
}

Prediction Prediction::from_map(const Field& map, Size size) {
  Map grid(map.size);
  if (map.values.empty() || map.values.size() != grid.values.size()) return {{}, size};  // Throws.
  const auto [least, peak] = std::ranges::minmax(map.values);
  const double floor = std::min(0.0, least);
  std::ranges::transform(map.values, grid.values.begin(), [&](double value) {
    return static_cast<float>(peak > floor ? (value - floor) / (peak - floor) : 1);
  });
  return {std::move(grid), size};
}

Point Prediction::focus() const {
  const auto cell = static_cast<int>(std::ranges::max_element(grid_.values) - grid_.values.begin());
  const int column = cell % grid_.size.width;
  const int row = cell / grid_.size.width;
  return {std::floor((column + 0.5) * size_.width / grid_.size.width),
          std::floor((row + 0.5) * size_.height / grid_.size.height)};
}

Map Prediction::density() const {
  Map density = grid_.size.area() == 1 ? Map(size_) : resize(grid_, size_, Interpolation::linear);
  normalise(density);
  return density;
}

Map Prediction::log_density() const {
  Map map = density();
  for (float& v : map.values) v = std::log(std::max(v, std::numeric_limits<float>::min()));
  return map;
}

Grey Prediction::heat_map() const {
  FilteredRows rows = upsample_rows(grid_, size_);
  const float scale = 255 / find_range(rows, size_.height).most;
  Grey heat(size_);
  for (int y = 0; y < size_.height; ++y) round_to_bytes(rows.row(y).data(), scale, heat.row(y));
  return heat;
}

Grey Prediction::mask() const {
  FilteredRows rows = upsample_rows(has_own_mask() ? margin_ : grid_, size_);
  Grey mask(size_);
  float threshold = 0;
  if (!has_own_mask()) {
    const auto [least, peak] = find_range(rows, size_.height);
    if (peak - least <= 1e-6F * peak) return mask;  // Flat, but for rounding.
    threshold = (least + peak) / 2;
  }
  for (int y = 0; y < size_.height; ++y) {
    std::ranges::transform(rows.row(y), mask.row(y).begin(), [threshold](float v) -> std::uint8_t {
      return v > threshold ? 255 : 0;
    });
  }
  return mask;
}

}  // namespace fovea
