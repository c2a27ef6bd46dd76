// Finds what looks like lines of text, without reading it.
#pragma once

#include <vector>

#include "fovea/raster.h"

namespace fovea {

// Level rows of strokes that stand clear of their surroundings, in pixels of `picture`. `small` is
// that picture at a few hundred pixels.
std::vector<Box> find_text_lines(const Rgb& small, Size picture);

}  // namespace fovea
