// One thread's part of a layer, or of a fused block, as calls to the kernels.
#pragma once

#include <span>
#include <vector>

#include "backends/cpu/kernels.h"
#include "fovea/raster.h"

namespace fovea::cpu {

struct Range {
  int first = 0;
  int end = 0;

  [[nodiscard]] int count() const { return end - first; }
};

// Of a layer's output.
struct Part {
  Range panels;
  Range rows;
};

// A packed network on one picture.
struct Pass {
  const std::byte* block;
  std::span<const PackedMap> maps;
  const Rgb* picture;
  std::vector<Size> sizes;     // By map.
  std::vector<Panels> stored;  // By map.

  template <typename T>
  [[nodiscard]] const T* at(std::uint32_t offset) const {
    return reinterpret_cast<const T*>(block + offset);
  }
};

// `layers` is one layer, or a conv, a depthwise conv and perhaps another conv, with no stored maps
// between them.
void run_layers(const Pass& pass, std::span<const PackedLayer> layers, Part part);

}  // namespace fovea::cpu
