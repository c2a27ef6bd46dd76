#pragma once

#include "fovea/raster.h"

namespace fovea {

// How a network's logits become a density:
//
//   density = softmax over all cells of (gain * blurred logits + centre bias)
struct OutputStage {
  double blur = 0;  // A Gaussian's sigma, in cells of the logits.
  double gain = 1;
  Map centre_bias{{1, 1}};  // Logarithms, stretched over the picture.
  // The density has this many cells to each side of a logit's. Interpolating the logarithm keeps a
  // peak round and sharp, where interpolating the density would leave a pyramid.
  int refine = 4;

  void validate() const;  // Throws Error with the cause alone.
  [[nodiscard]] Map density(const Map& logits) const;
};

}  // namespace fovea
