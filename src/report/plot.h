// Line plots as SVG.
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

// One above another, as an <svg> element that is also a whole file.
std::string draw_svg(const std::vector<Plot>& plots);

}  // namespace fovea
