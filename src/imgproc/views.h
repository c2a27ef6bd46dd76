// Between rasters and borrowed views.
#pragma once

#include <optional>

#include "fovea/pixel_view.h"
#include "fovea/raster.h"

namespace fovea {

inline PixelView as_view(const Rgb& picture) { return {picture.values.data(), picture.size}; }
inline PixelView as_view(const Rgba& picture) {
  return {picture.values.data(), picture.size, ChannelOrder::rgba};
}

inline PixelView sub_view(const PixelView& view, Box box) {  // The box is inside.
  return {view.row(box.y) + std::ptrdiff_t{box.x} * view.channels(), box.size(), view.order,
          view.row(1) - view.row(0)};
}

// These copy.
Rgb to_rgb(const PixelView& view);                           // It has no alpha.
Rgba to_rgba(const PixelView& view);                         // It has alpha.
std::optional<Rgb> to_rgb_if_opaque(const PixelView& view);  // It has alpha.

void swap_red_and_blue(Rgb& picture);

}  // namespace fovea
