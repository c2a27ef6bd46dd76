// Reads a picture as a map, for Image::levels().
#pragma once

#include <string>

#include "codecs/vips/vips.h"

namespace fovea {

// Throws Error, which names it, for a picture in colour or with transparency.
Map to_levels(vips::VImage image, const std::string& name);

}  // namespace fovea
