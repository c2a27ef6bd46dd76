// Arithmetic on boxes of pixels.
#pragma once

#include <algorithm>
#include <string>

#include "base/fail.h"
#include "fovea/raster.h"

namespace fovea {

// With no area if they do not meet.
inline Box intersection(Box a, Box b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  return {x, y, std::max(0, std::min(a.right(), b.right()) - x),
          std::max(0, std::min(a.bottom(), b.bottom()) - y)};
}

inline Box bounding_box(Box a, Box b) {
  const int x = std::min(a.x, b.x);
  const int y = std::min(a.y, b.y);
  return {x, y, std::max(a.right(), b.right()) - x, std::max(a.bottom(), b.bottom()) - y};
}

inline Box full_box(Size size) { return {0, 0, size.width, size.height}; }

// The pixels of a picture that these cells of a grid over it touch.
Box cells_to_pixels(Box cells, Size grid, Size picture);

// Larger by `fraction` of its sides at each edge, as far as the picture reaches.
Box expand(Box box, double fraction, Size picture);

// Throws Error, in which the box is called `what`.
void require_inside(Box box, Size picture, const std::string& what);

}  // namespace fovea
