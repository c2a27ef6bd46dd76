#pragma once

#include <string>

#include "codecs/vips.h"
#include "fovea/image.h"

namespace fovea {

// With its colour profile and no other metadata. Throws Error, with too_large for a size that the
// format cannot hold.
std::string save(const vips::VImage& image, FileFormat format, bool lossless_webp = false);

// With transparent pixels' colours kept out of their neighbours'.
vips::VImage stretched(const vips::VImage& image, Size size);

}  // namespace fovea
