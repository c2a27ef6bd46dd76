// Draws a heat map over a picture.
#pragma once

#include <array>
#include <cstdint>

#include "fovea/raster.h"
#include "imgproc/ycbcr.h"

namespace fovea {

// The colour map, for `heat` in [0, 1]: violet through red to yellow, in even steps of lightness.
std::array<std::uint8_t, 3> heat_colour(double heat);

// Tints a picture by a heat map of its size. The picture shows through everywhere.
void overlay_heat(Rgb& picture, const Grey& heat);
void overlay_heat(YCbCr& picture, const Grey& heat);  // As to_420() gives it.

}  // namespace fovea
