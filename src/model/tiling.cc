#include "model/tiling.h"

#include <algorithm>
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
  const Size tile_size = input.tile_size(scaled.size);
  const int tile = is_wide ? tile_size.width : tile_size.height;

  Tensor sum;
  Map weights;
  for (const int start : tile_starts(long_side, tile, input.multiple)) {
    const auto [left, top] = along(start, 0);
    const Tensor logits = network(crop_box(scaled, {left, top, tile_size.width, tile_size.height}));
    const Size size{static_cast<int>(logits.shape[1]), static_cast<int>(logits.shape[0])};
    const std::int64_t channels = logits.shape[2];
    const auto [cells, breadth] = along(size.width, size.height);
    if (start == 0) {
      weights = Map(along(long_side * cells / tile, breadth));
      sum = {{weights.size.height, weights.size.width, channels},
             std::vector<float>(weights.values.size() * channels)};
    }
    const auto [dx, dy] = along(start * cells / tile, 0);
    const float* in = logits.values.data();
    for (int y = 0; y < size.height; ++y) {
      float* out = &sum.values[(std::int64_t{y + dy} * weights.size.width + dx) * channels];
      for (int x = 0; x < size.width; ++x) {
        const int i = is_wide ? x : y;
        const auto weight = static_cast<float>(std::min(i + 1, cells - i));
        weights.at(x + dx, y + dy) += weight * weight;
        for (int c = 0; c < channels; ++c) out[x * channels + c] += weight * weight * *in++;
      }
    }
  }
  for (std::size_t i = 0; i < sum.values.size(); ++i)
    sum.values[i] /= std::max(1.0F, weights.values[i / sum.shape[2]]);
  return sum;
}

}  // namespace fovea
