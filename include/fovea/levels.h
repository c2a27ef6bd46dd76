// Makes the bytes that a PixelView needs of pixels in floats.
#pragma once

#include <cstdint>
#include <span>

#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// levels[i] = values[i] * scale, rounded and kept within 0 to 255. Both have the same length.
void round_to_levels(std::span<const float> values, float scale, std::span<std::uint8_t> levels);

}  // namespace FOVEA_API fovea
