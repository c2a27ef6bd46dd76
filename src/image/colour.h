#pragma once

#include "image/vips.h"

namespace fovea {

vips::VImage to_srgb(vips::VImage image);             // Any transparency stays.
vips::VImage to_srgb_over_white(vips::VImage image);  // Three bytes a pixel.

}  // namespace fovea
