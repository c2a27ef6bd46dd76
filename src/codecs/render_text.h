// Rasterises text, for synthetic layouts.
#pragma once

#include <string>

#include "fovea/raster.h"

namespace fovea {

// How much ink covers each pixel of `text`, which is Pango markup, wrapped at `width`. `font` is as
// in "Sans Bold 12", with its size in pixels.
Grey render_text(const std::string& text, const std::string& font, int width, bool centred);

}  // namespace fovea
