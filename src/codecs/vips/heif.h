// Decodes AVIF and HEIC, which share HEIF's container, with libheif. The libvips of the wheel has
// no decoder for HEIC. These throw Error with the cause alone.
#pragma once

#include <string_view>

#include "codecs/picture_file.h"
#include "codecs/vips/vips.h"

namespace fovea {

// Of the primary picture, which libheif turns upright itself.
PictureHeader read_heif_header(std::string_view file, std::size_t& metadata_bytes);
vips::VImage decode_heif(std::string_view file);

}  // namespace fovea
