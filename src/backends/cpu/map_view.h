// A channels-last feature map in someone else's memory.
#pragma once

#include <cstddef>

#include "fovea/geometry.h"

namespace fovea::cpu {

template <typename Value>
struct MapView {
  Value* values;
  Size size;
  int channels;

  [[nodiscard]] Value* at(int x, int y) const {
    return values + (static_cast<std::ptrdiff_t>(y) * size.width + x) * channels;
  }
};

}  // namespace fovea::cpu
