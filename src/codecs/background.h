// What a transparent picture is seen over. Both calls take its colours over white, with its alpha.
#pragma once

#include <cstdint>

#include "fovea/raster.h"

namespace fovea {

inline constexpr std::uint8_t kWhiteBackground = 255;
inline constexpr std::uint8_t kDarkBackground = 32;

// White, unless that would hide much of its outline, as it does a white logo's.
std::uint8_t choose_background(const Rgba& over_white);

Rgb composite(const Rgba& over_white, std::uint8_t background);

}  // namespace fovea
