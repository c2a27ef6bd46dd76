#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <vips/vips8>

#include "fovea/raster.h"

namespace fovea {

// Starts libvips, once, for a program that runs its own threads and reads each picture once.
void start_vips();

// Warnings are counted, not printed.
std::size_t vips_warnings_on_this_thread();

// It reads `picture`, which must outlive it.
vips::VImage view_of(const Rgb& picture);

// Runs the pipeline on this thread, top to bottom. libvips' own sinks hand the work to a pool.
template <typename Pixels>
Pixels pull(const vips::VImage& image) {
  constexpr int kStripRows = 16;
  Pixels out({image.width(), image.height()});
  const vips::VRegion region = vips::VRegion::new_from_image(image);
  for (int top = 0; top < out.size.height; top += kStripRows) {
    const int rows = std::min(kStripRows, out.size.height - top);
    region.prepare(0, top, out.size.width, rows);
    for (int y = top; y < top + rows; ++y) {
      std::memcpy(out.row(y).data(), region.addr(0, y), out.row(y).size_bytes());
    }
  }
  return out;
}

}  // namespace fovea
