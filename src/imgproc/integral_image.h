// Summed-area tables (Crow 1984).
#pragma once

#include "fovea/raster.h"

namespace fovea {

// Sums a grid that is stretched over a picture within any box of its pixels, in constant time.
class IntegralImage {
 public:
  IntegralImage(const Map& grid, Size picture);
  [[nodiscard]] double sum(Box box) const;

 private:
  [[nodiscard]] double before(int x, int y) const;

  Field sums_;  // Of the cells above and left of each corner.
  Size picture_;
};

}  // namespace fovea
