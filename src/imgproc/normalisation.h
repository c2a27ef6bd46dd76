// Turns bytes into the floats that a network reads.
#pragma once

#include <array>
#include <span>

#include "fovea/raster.h"

namespace fovea {

// Of R, G and B in [0, 1].
struct Normalisation {
  std::array<float, 3> mean;
  std::array<float, 3> deviation;

  // Writes (value / 255 - mean) / deviation for every value of the picture.
  void apply(const Rgb& picture, std::span<float> out) const;
};

}  // namespace fovea
