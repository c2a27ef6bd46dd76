// EXIF orientation, applied to sizes, boxes and pixels.
#pragma once

#include <algorithm>
#include <cstring>

#include "fovea/raster.h"

namespace fovea {

// One of EXIF's eight ways to show stored pixels.
class Orientation {
 public:
  explicit Orientation(int exif = 1) : exif_(exif) {}

  [[nodiscard]] int exif() const { return exif_; }
  // From stored to upright, or back.
  [[nodiscard]] Size rotate_size(Size size) const {
    return swaps() ? Size{size.height, size.width} : size;
  }

  // Where a box of the upright picture is among pixels of the size `stored`.
  [[nodiscard]] Box stored_box(Box box, Size stored) const {
    if (swaps()) box = {box.y, box.x, box.height, box.width};
    if (exif_ == 2 || exif_ == 3 || exif_ >= 7) box.x = stored.width - box.right();
    if (exif_ == 3 || exif_ == 4 || exif_ == 6 || exif_ == 7) box.y = stored.height - box.bottom();
    return box;
  }

  template <typename T, int Channels>
  [[nodiscard]] Raster<T, Channels> apply(Raster<T, Channels> stored) const {
    if (exif_ == 1) return stored;
    Raster<T, Channels> out(rotate_size(stored.size));
    const auto index = [&](int x, int y) {
      const Box pixel = stored_box({x, y, 1, 1}, stored.size);
      return (std::ptrdiff_t{pixel.y} * stored.size.width + pixel.x) * Channels;
    };
    const std::ptrdiff_t step = index(1, 0) - index(0, 0);
    constexpr int kStrip = 64;  // Columns at a time, so that a turn reads from the cache.
    for (int left = 0; left < out.size.width; left += kStrip) {
      const int count = std::min(kStrip, out.size.width - left);
      for (int y = 0; y < out.size.height; ++y) {
        const T* from = stored.values.data() + index(left, y);
        T* to = &out.at(left, y);
        for (std::ptrdiff_t x = 0; x < count; ++x)
          std::memcpy(to + x * Channels, from + x * step, sizeof(T) * Channels);
      }
    }
    return out;
  }

 private:
  [[nodiscard]] bool swaps() const { return exif_ >= 5; }

  int exif_;
};

}  // namespace fovea
