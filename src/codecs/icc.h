// Converts RGB pixels to sRGB by their ICC profile, with Little CMS.
#pragma once

#include <string_view>

#include "fovea/raster.h"

namespace fovea {

bool is_rgb_profile(std::string_view profile);
bool is_like_srgb(std::string_view profile);  // Converting by it changes nothing.

// A profile that is broken, or is for other channels, is ignored, as viewers ignore it.
void convert_to_srgb(Rgb& picture, std::string_view profile);

}  // namespace fovea
