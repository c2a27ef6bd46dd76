// Fits a picture within another shape.
#pragma once

#include <optional>

#include "codecs/vips/vips.h"
#include "fovea/file_format.h"

namespace fovea {

// Centred, over `colour` or else over a blurred copy that fills `size`. `image` is in 8-bit sRGB,
// and can be read again and again.
vips::VImage pad(const vips::VImage& image, Size size, std::optional<Colour> colour);

}  // namespace fovea
