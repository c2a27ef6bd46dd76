// The ops for which oneDNN has no primitive or no quick one. Maps are
// channels-last, and `Value` is float, the bits of a bf16, or for some ops a byte of int8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/map_view.h"
#include "graph/constant_folding.h"
#include "graph/graph.h"

namespace fovea::cpu {

// A transposed conv of stride s is a sub-pixel conv (Shi et al. 2016), which gives the s x s pixels
// of each cell as channels, followed by depth_to_space(). That conv has oneDNN's quickest kernels
// on every CPU.
op::Conv sub_pixel_conv(const op::Conv& transposed);
FoldedConv sub_pixel_weights(const Node& transposed, const Weights& weights);

// `window` is the transposed conv's.
template <typename Value>
void depth_to_space(MapView<Value> phases, Window window, MapView<Value> out);

// Of equal values in a window of `source`, the first is its maximum.
template <typename Value>
void max_unpool(MapView<Value> in, MapView<Value> source, int side, MapView<Value> out);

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

// From int8 with these scales to real values.
template <typename Byte>
void channel_means(MapView<Byte> in, std::span<const float> scales, MapView<float> out);

}  // namespace fovea::cpu
