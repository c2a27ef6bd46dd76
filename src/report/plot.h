#pragma once

#include <string>
#include <vector>

#include "fovea/evaluate.h"
#include "fovea/raster.h"

namespace fovea {

struct Plot {
  struct Axis {
    std::string label;
    Bounds range;  // Not empty.
  };
  struct Line {
    std::string name;
    std::vector<Point> points;
    bool dashed = false;
  };

  std::string title;
  Axis x;
  Axis y;
  std::vector<Line> lines = {};
};

// An <svg> element, which is also a whole file.
std::string as_svg(const Plot& plot);

}  // namespace fovea
