// Training examples and their data sets.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fovea/head.h"
#include "fovea/raster.h"

namespace fovea {

// What a teacher makes of a picture.
struct SoftLabel {
  Map density = {};                             // Of any size.
  std::optional<std::vector<Head>> heads = {};  // If it looks for any.
};

// A picture and its gaze, as training takes them. Pixels come through a function, so that training
// needs no codec and holds one batch in memory.
struct Example {
  Size size;
  std::function<Rgb(Size)> picture;  // Stretched to the size asked for.
  std::vector<Point> fixations = {};
  std::function<Map()> map = {};  // In place of fixations. Of any size.
  double sigma = 1;               // The blur that turns the fixations into a map.
  std::function<SoftLabel()> teacher = {};
  std::optional<std::vector<Head>> heads = {};  // If they are labelled.

  [[nodiscard]] bool has_gaze() const { return map || !fixations.empty(); }
};

struct GazeSet {
  std::string name;
  std::vector<Example> examples;
};

}  // namespace fovea
