#include "fovea/prediction.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>

#include "base/fail.h"
#include "base/thread_pool.h"
#include "fovea/machine.h"
#include "imgproc/kernels.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

FilteredRows upsample_rows(const Map& grid, Size size) {
  return {grid, resize_filter(grid.size.width, size.width, Interpolation::linear),
          resize_filter(grid.size.height, size.height, Interpolation::linear)};
}

// What each input adds to the sum of all outputs.
std::vector<double> total_weights(const AxisFilter& filter, int inputs) {
  std::vector<double> totals(inputs);
  for (int output = 0; output < filter.outputs(); ++output) {
    for (int input = filter.first[output]; const float weight : filter.weights_of(output))
      totals[input++] += weight;
  }
  return totals;
}

ValueRange range_of(FilteredRows& rows, int height) {
  ValueRange range{std::numeric_limits<float>::max(), 0};
  for (int y = 0; y < height; ++y) {
    const auto [least, most] = find_range(rows.row(y));
    range = {std::min(range.least, least), std::max(range.most, most)};
  }
  return range;
}

}  // namespace

Prediction::Prediction(Map grid, Size size, Map margin, std::vector<Head> heads)
    : grid_(std::move(grid)), size_(size), margin_(std::move(margin)), heads_(std::move(heads)) {
  const auto is_invalid = [](float v) { return v < 0 || !std::isfinite(v); };
  if (size.width < 1 || size.height < 1 || grid_.values.empty() ||
      grid_.values.size() != grid_.size.area() || margin_.values.size() != margin_.size.area() ||
      std::ranges::count_if(grid_.values, is_invalid) > 0) {
    fail(ErrorCode::invalid_argument,
         "a prediction needs a positive size, and a grid of finite values that are not negative.");
  }
  // As one cell, a flat grid is known for what it is, and has its focus in the middle.
  if (const auto [least, peak] = find_range(grid_.values); least == peak) grid_ = Map({1, 1});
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
  const auto cell = static_cast<int>(
      std::ranges::find(grid_.values, find_range(grid_.values).most) - grid_.values.begin());
  const int column = cell % grid_.size.width;
  const int row = cell / grid_.size.width;
  return {std::floor((column + 0.5) * size_.width / grid_.size.width),
          std::floor((row + 0.5) * size_.height / grid_.size.height)};
}

Map Prediction::density() const {
  Map density(size_);
  write_density(density.values);
  return density;
}

// Its sum is known from the grid, so each pixel is written once.
void Prediction::write_density(std::span<float> out, int threads) const {
  if (out.size() != size_.area())
    fail(ErrorCode::invalid_argument, out.size(), " values cannot hold a density of ", size_, '.');
  if (grid_.size.area() == 1) {
    std::ranges::fill(out, 1 / static_cast<float>(out.size()));
    return;
  }
  const AxisFilter across = resize_filter(grid_.size.width, size_.width, Interpolation::linear);
  const AxisFilter down = resize_filter(grid_.size.height, size_.height, Interpolation::linear);
  const std::vector<double> columns = total_weights(across, grid_.size.width);
  double sum = 0;
  for (int y = 0; const double weight : total_weights(down, grid_.size.height))
    sum +=
        weight * std::transform_reduce(columns.begin(), columns.end(), grid_.row(y++).begin(), 0.0);
  Map scaled = grid_;
  for (float& value : scaled.values) value = static_cast<float>(value / sum);

  const FilteredRows rows(scaled, across, down);
  const ThreadLimit limit(resolve_threads(threads));
  for_each_band(size_.height, size_.area(), [&](int top, int count) {
    const std::size_t width = size_.width;
    for (int y = top; y < top + count; ++y) rows.write_row(y, out.subspan(y * width, width));
  });
}

Map Prediction::log_density() const {
  Map map = density();
  for (float& v : map.values) v = std::log(std::max(v, std::numeric_limits<float>::min()));
  return map;
}

Grey Prediction::heat_map() const {
  FilteredRows rows = upsample_rows(grid_, size_);
  const float scale = 255 / rows.peak();
  Grey heat(size_);
  for (int y = 0; y < size_.height; ++y) round_to_bytes(rows.row(y).data(), scale, heat.row(y));
  return heat;
}

Grey Prediction::mask() const {
  FilteredRows rows = upsample_rows(has_own_mask() ? margin_ : grid_, size_);
  Grey mask(size_);
  float threshold = 0;
  if (!has_own_mask()) {
    const auto [least, peak] = range_of(rows, size_.height);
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
