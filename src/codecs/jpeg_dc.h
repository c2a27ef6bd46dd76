// A JPEG at an eighth of its size is just the DC coefficient of each block. This reads those, and
// skips the others several at a time, where libjpeg decodes each.
#pragma once

#include <cstdio>
#include <optional>

// It needs FILE.
#include <jpeglib.h>

#include "imgproc/ycbcr.h"

namespace fovea {

// Room for a component whose blocks have `side` samples a side.
Plane make_plane(const jpeg_decompress_struct& decoder, const jpeg_component_info& component,
                 int side);

// `decoder` has read the header of a file with one scan. Nothing unless that is Huffman-coded and
// flawless: libjpeg then reads it, and judges it.
std::optional<YCbCr> read_block_means(const jpeg_decompress_struct& decoder);

}  // namespace fovea
