// Encodes and resizes libvips images for crops.
#pragma once

#include <string>

#include "codecs/vips/vips.h"
#include "codecs/vips_codecs.h"

namespace fovea {

bool has_encoder(FileFormat format);

// With its colour profile, the credit and no other metadata. An animation's frames are one above
// another. Throws Error, with too_large for a size that the format cannot hold.
std::string save(const vips::VImage& image, const FileRequest& request);

// With transparent pixels' colours kept out of their neighbours'.
vips::VImage resize_premultiplied(const vips::VImage& image, Size size);

}  // namespace fovea
