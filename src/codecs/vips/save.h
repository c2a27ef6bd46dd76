// Encodes and resizes libvips images for crops.
#pragma once

#include <string>

#include "codecs/vips/vips.h"
#include "fovea/image.h"

namespace fovea {

bool has_encoder(FileFormat format);

// With its colour profile and no other metadata. Throws Error, with too_large for a size that the
// format cannot hold. `settings` are libvips', as in "Q=90", in place of our usual ones.
std::string save(const vips::VImage& image, FileFormat format, std::string_view settings = {});

// With transparent pixels' colours kept out of their neighbours'.
vips::VImage resize_premultiplied(const vips::VImage& image, Size size);

}  // namespace fovea
