#pragma once

#include <vector>

#include "fovea/prediction.h"

namespace fovea {

// Sums a grid that is stretched over a picture within any box of its pixels, in constant time.
class BoxSums {
 public:
  BoxSums(const Map& grid, Size picture);
  [[nodiscard]] double within(Box box) const;

 private:
  [[nodiscard]] double before(int x, int y) const;

  Field sums_;  // Of the cells above and left of each corner.
  Size picture_;
};

// A share of attention in a box, over the box's share of the picture.
double lift_of(double attention, Box box, Size picture);

struct HotSpot {
  Box box;
  double attention = 0;  // Within the box.
  double lift = 0;
};

// The hills of a density, by falling share. A flat one is one spot.
std::vector<HotSpot> hot_spots(const Prediction& prediction);

}  // namespace fovea
