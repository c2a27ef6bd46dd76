// The fused network's vector loops, compiled by Highway for each instruction set.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/cpu/packed_network.h"
#include "fovea/geometry.h"

namespace fovea::cpu {

// The kernels may read so many pixels past the last that they are given.
inline constexpr int kOverreadPixels = 4;

// A map, from some panel and pixel on.
struct Panels {
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;  // In bytes, from a panel to the next.
  bool is_float = false;

  [[nodiscard]] Panels from(std::ptrdiff_t panel, std::ptrdiff_t pixel) const {
    if (data == nullptr) return *this;
    return {data + panel * stride + pixel * (is_float ? 4 * kPanel : kPanel), stride, is_float};
  }
};

// What becomes of a conv's sums. All start at its first panel and pixel.
struct Epilogue {
  const PanelConstants* constants;
  Curve curve;
  Panels residual;  // Null if there is none.
  Panels out;
};

// A conv as a matrix product. Each pixel's sum is over the words at `offsets` from it.
struct Product {
  Panels in;
  std::span<const std::int32_t> offsets;
  const std::byte* weights;
  int panels;
  int pixels;
};

// Some rows of a depthwise conv.
struct DepthwiseRows {
  const float* const* rows;  // The first panel of each row of the input.
  std::ptrdiff_t stride;     // In floats, from a panel to the next.
  Size input;
  const float* weights;
  int kernel;
  int step;
  int panels;
  int first_row;  // Of the output.
  Size output;    // Of these rows.
};

struct Kernels {
  void (*multiply)(const Product& product, const Epilogue& epilogue);
  void (*depthwise)(const DepthwiseRows& rows, const Epilogue& epilogue);
  // These take one panel, in levels.
  void (*pool)(const Level* in, int pixels, const PanelConstants& constants, Level* out);
  void (*gate)(const Level* in, int pixels, const PanelConstants& constants, const float* factors,
               Level* out);
  void (*dequantise)(const Level* in, const PanelConstants& constants, std::span<float> out);
  // One row of a panel, between the rows `above` and `below`, with pixel centres aligned.
  void (*interpolate)(const float* above, const float* below, float down, int width,
                      std::span<float> out);
};

const Kernels& kernels();

}  // namespace fovea::cpu
