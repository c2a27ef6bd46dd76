// Images and maps in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>
#include "fovea/geometry.h"

namespace FOVEA_API fovea {

// Pixels in memory: row after row from the top left, with a pixel's channels side by side.
template <typename T, int Channels>
struct Raster {
  Size size;
  std::vector<T> values;

  Raster() = default;
  explicit Raster(Size extent, T fill = {})
      : size(extent), values(extent.area() * Channels, fill) {}

  [[nodiscard]] std::span<T> row(int y) { return {values.data() + index(0, y), index(0, 1)}; }
  [[nodiscard]] std::span<const T> row(int y) const {
    return {values.data() + index(0, y), index(0, 1)};
  }
  // Not checked against the bounds.
  [[nodiscard]] T& at(int x, int y, int channel = 0) { return values[index(x, y) + channel]; }
  [[nodiscard]] T at(int x, int y, int channel = 0) const { return values[index(x, y) + channel]; }

 private:
  [[nodiscard]] std::size_t index(int x, int y) const {
    return (static_cast<std::size_t>(y) * size.width + x) * Channels;
  }
};

using Map = Raster<float, 1>;
using Field = Raster<double, 1>;  // A map as it is scored.
using Grey = Raster<std::uint8_t, 1>;
using Rgb = Raster<std::uint8_t, 3>;   // sRGB.
using Rgba = Raster<std::uint8_t, 4>;  // With alpha, which is not premultiplied.

// Between Map and Field.
template <typename To, typename From>
Raster<To, 1> converted(const Raster<From, 1>& map) {
  Raster<To, 1> out;
  out.size = map.size;
  out.values.assign(map.values.begin(), map.values.end());
  return out;
}

}  // namespace FOVEA_API fovea
