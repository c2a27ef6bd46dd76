// Divides a long page into what a window shows of it.
#pragma once

#include <vector>
#include "fovea/geometry.h"

namespace fovea {

// From the top down. The last one ends with the page. Throws Error if there would be too many.
std::vector<Box> divide_into_screens(Size page, Size viewport);

}  // namespace fovea
