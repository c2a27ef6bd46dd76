// Finds the peaks of a density, and a box for each.
#pragma once

#include <vector>

#include "fovea/prediction.h"

namespace fovea {

// The probability of a box, over its fraction of the picture.
double compute_lift(double attention, Box box, Size picture);

struct HotSpot {
  Box box;
  double attention = 0;  // Within the box.
  double lift = 0;
};

// The modes of a density, by falling probability. A flat one is one spot.
std::vector<HotSpot> find_hot_spots(const Prediction& prediction);

}  // namespace fovea
