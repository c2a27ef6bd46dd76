// A map whose truth is known. It needs no test framework.
#pragma once

#include <cmath>

#include "fovea/raster.h"

namespace fovea::test {

// A Gaussian with a peak of 1.
inline Map blob(Size size, Point centre, double sigma) {
  Map map(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double distance = std::hypot(x + 0.5 - centre.x, y + 0.5 - centre.y) / sigma;
      map.at(x, y) = static_cast<float>(std::exp(-0.5 * distance * distance));
    }
  }
  return map;
}

}  // namespace fovea::test
