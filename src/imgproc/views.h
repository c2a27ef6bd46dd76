// Between rasters and borrowed views.
#pragma once

#include "fovea/pixel_view.h"
#include "fovea/raster.h"

namespace fovea {

inline PixelView as_view(const Rgb& picture) { return {picture.values.data(), picture.size}; }
inline PixelView as_view(const Rgba& picture) {
  return {picture.values.data(), picture.size, ChannelOrder::rgba};
}

// These copy.
Rgb to_rgb(const PixelView& view);    // It has no alpha.
Rgba to_rgba(const PixelView& view);  // It has alpha.

void swap_red_and_blue(Rgb& picture);

}  // namespace fovea
