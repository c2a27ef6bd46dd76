#include "model/tiling.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "imgproc/resample.h"

namespace fovea {
namespace {

// Evenly spread multiples of `multiple`, with about a third of each tile in the next, or more.
std::vector<int> tile_starts(int length, int tile, int multiple) {
  const int room = (length - tile) / multiple;
  const int stride = 2 * tile / multiple / 3;
  const int steps = (room + stride - 1) / stride;
  std::vector<int> starts;
  for (int i = 0; i <= steps; ++i) starts.push_back(i * room / steps * multiple);
  return starts;
}

}  // namespace

Tensor run_tiled(const InputStage& input, Rgb scaled,
                 const std::function<Tensor(const Rgb&)>& network) {
  if (!input.needs_tiling(scaled.size)) return network(input.arrange(std::move(scaled)));
  const bool is_wide = scaled.size.width > scaled.size.height;
  const auto along = [is_wide](int length, int breadth) {
    return is_wide ? Size{length, breadth} : Size{breadth, length};
  };
  const auto [short_side, long_side] = std::minmax(scaled.size.width, scaled.size.height);
  // A broader tile is shorter, to keep its area.
  const double multiples =
      1.0 * input.window / input.multiple * std::min(1.0, 1.0 * input.min_side / short_side);
  const int tile = input.multiple * std::max(2, static_cast<int>(std::lround(multiples)));

  Map sum;
  Map weights;
  for (const int start : tile_starts(long_side, tile, input.multiple)) {
    const auto [left, top] = along(start, 0);
    const auto [width, height] = along(tile, short_side);
    const Map logits = to_map(network(crop_box(scaled, {left, top, width, height})));
    const auto [cells, breadth] = along(logits.size.width, logits.size.height);
    if (start == 0) {
      sum = Map(along(long_side * cells / tile, breadth));
      weights = Map(sum.size);
    }
    const int first = start * cells / tile;
    for (int i = 0; i < cells; ++i) {
      const auto weight = static_cast<float>(std::min(i + 1, cells - i));
      for (int j = 0; j < breadth; ++j) {
        const auto [x, y] = along(first + i, j);
        const auto [u, v] = along(i, j);
        sum.at(x, y) += weight * weight * logits.at(u, v);
        weights.at(x, y) += weight * weight;
      }
    }
  }
  for (std::size_t i = 0; i < sum.values.size(); ++i)
    sum.values[i] /= std::max(1.0F, weights.values[i]);
  return {{sum.size.height, sum.size.width, 1}, std::move(sum.values)};
}

}  // namespace fovea
