#include "graph/ops.h"

#include <algorithm>
#include <cmath>

namespace fovea::op {

Size Downsample::output_size(Size input) const {
  const auto along = [this](int length) {
    return std::max(1, static_cast<int>(std::lround(scale * static_cast<float>(length))));
  };
  return {along(input.width), along(input.height)};
}

AxisFilter GaussianBlur::filter(int length, double sigma) const {
  return blur_filter(length, sigma, border, static_cast<int>(std::lround(truncate * sigma)));
}

AxisFilter Upsample::filter(int length) const {
  return resize_filter(length, factor * length, interpolation);
}

}  // namespace fovea::op
