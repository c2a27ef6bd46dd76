// Attention with both of its matrix products in int8, after SageAttention (Zhang et al. 2025).
#pragma once

#include <cstdint>
#include <span>

#include "backends/cpu/map_view.h"

namespace fovea::cpu {

// A head's width must be a multiple of this.
inline constexpr int kInt8HeadStep = 16;

// `inputs` are the queries, keys and values, in fp32 or bf16. They need no calibration: their
// scales are found as they come.
void attend_in_int8(std::span<const MapView<float>> inputs, int heads, MapView<float> out);
void attend_in_int8(std::span<const MapView<std::uint16_t>> inputs, int heads,
                    MapView<std::uint16_t> out);

}  // namespace fovea::cpu
