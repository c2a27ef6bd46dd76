#pragma once

#include <string>

#include "fovea/image.h"
#include "image/vips.h"

namespace fovea {

// With its colour profile and no other metadata. A JPEG is laid over white. Throws Error for a size
// that the format cannot hold.
std::string save(vips::VImage image, FileFormat format);

// With transparent pixels' colours kept out of their neighbours'.
vips::VImage stretched(const vips::VImage& image, Size size);

}  // namespace fovea
