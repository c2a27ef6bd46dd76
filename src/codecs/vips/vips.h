// Starts libvips, and moves pixels between it and rasters.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <vips/vips8>

#include <span>
#include "fovea/raster.h"

namespace fovea {

// Starts libvips, once, for a program that runs its own threads and reads each picture once.
void start_vips();

// Warnings are counted, not printed.
std::size_t vips_warnings_on_this_thread();

// It reads `picture`, which must outlive it.
template <int Channels>
vips::VImage to_vips(const Raster<std::uint8_t, Channels>& picture) {
  start_vips();
  return vips::VImage::new_from_memory(picture.values.data(), picture.values.size(),
                                       picture.size.width, picture.size.height, Channels,
                                       VIPS_FORMAT_UCHAR)
      .copy(vips::VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
}

vips::VImage attach_profile(vips::VImage image, std::string_view profile);  // If there is one.

// An image of bytes whose rows come from `read_row`, once each and from the top. `read_row`
// outlives it, and returns false if it fails, which fails the pipeline.
using RowReader = std::function<bool(std::span<std::uint8_t> row)>;
vips::VImage stream_rows(Size size, int channels, const RowReader& read_row);

// These run the pipeline on this thread, top to bottom. libvips' own sinks hand the work to a pool.
void for_each_row(const vips::VImage& image,
                  const std::function<void(int y, const void* row)>& take);
vips::VImage copy_to_memory(const vips::VImage& image);

template <typename Pixels>
Pixels pull(const vips::VImage& image) {
  Pixels out({image.width(), image.height()});
  for_each_row(image, [&](int y, const void* row) {
    std::memcpy(out.row(y).data(), row, out.row(y).size_bytes());
  });
  return out;
}

}  // namespace fovea
