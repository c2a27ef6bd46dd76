// EXIF orientation, applied to sizes, boxes and pixels.
#pragma once

#include <algorithm>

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
    for (int y = 0; y < out.size.height; ++y) {
      for (int x = 0; x < out.size.width; ++x) {
        const Box pixel = stored_box({x, y, 1, 1}, stored.size);
        std::copy_n(&stored.at(pixel.x, pixel.y), Channels, &out.at(x, y));
      }
    }
    return out;
  }

 private:
  [[nodiscard]] bool swaps() const { return exif_ >= 5; }

  int exif_;
};

}  // namespace fovea
