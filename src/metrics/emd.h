// The earth mover's distance between two maps.
#pragma once

#include <cstddef>

#include "fovea/raster.h"

namespace fovea {

// The grid on which the earth mover's distance is taken: a cell for each 32 x 32 pixels.
Size emd_grid(Size picture);

// The solver's time and memory grow with the square of the cells. This is about 2560 x 1600 pixels.
inline constexpr std::size_t kMostEmdCells = 4096;

// The earth mover's distance (Rubner et al. 2000): the least cost of moving one map's mass onto the
// other's, in cells. `truth` has the picture's size, and `map` any size.
double emd(const Field& map, const Field& truth);

}  // namespace fovea
