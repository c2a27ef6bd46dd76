#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/fusion.h"
#include "fovea/raster.h"
#include "graph/graph.h"

// The ops for which oneDNN has no primitive or no quick one. Maps are
// channels-last, and `Value` is float, the bits of a bf16, or for some ops a byte of int8.
namespace fovea {

template <typename Value>
struct MapView {
  Value* values;
  Size size;
  int channels;

  [[nodiscard]] Value* at(int x, int y) const {
    return values + (static_cast<std::ptrdiff_t>(y) * size.width + x) * channels;
  }
};

// A deconv of stride s is a plain conv that gives the s x s pixels of each cell as channels,
// followed by spread_phases(). That conv has oneDNN's quickest kernels on every CPU.
Node phase_conv(const Node& deconv);
FoldedConv phase_weights(const Node& deconv, const Weights& weights);

template <typename Value>
void spread_phases(MapView<Value> phases, Window deconv, MapView<Value> out);

// Of equal values in a window of `source`, the first is its maximum.
template <typename Value>
void unpool(MapView<Value> in, MapView<Value> source, int side, MapView<Value> out);

template <typename Value>
void concatenate(std::span<const MapView<Value>> parts, MapView<Value> out);

// With no padding. oneDNN has only a slow one for a window with dilation.
template <typename Value>
void max_pool(MapView<Value> in, Window window, MapView<Value> out);

template <typename Value>
void maxout(MapView<Value> in, MapView<Value> out);

template <typename Value>
void crop(MapView<Value> in, int left, MapView<Value> out);

void average(std::span<const MapView<float>> parts, MapView<float> out);

// From int8 in `units` to true values.
template <typename Byte>
void channel_means(MapView<Byte> in, std::span<const float> units, MapView<float> out);

}  // namespace fovea
