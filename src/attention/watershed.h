// Segments a map into its peaks by a watershed (Vincent & Soille 1991), flooded from the top.
#pragma once

#include <vector>
#include "fovea/raster.h"

namespace fovea {

struct Basin {
  float peak;
  Box cells;  // Its bounding box, down to two standard deviations of a Gaussian peak.
};

// Of the cells at `threshold` or above, highest peak first. A peak of low prominence is merged into
// its higher neighbour.
std::vector<Basin> watershed(const Map& map, float threshold);

}  // namespace fovea
