// Detects normalised coordinates where pixels are expected.
#pragma once

#include <cstddef>

#include "fovea/raster.h"

namespace fovea {

// Counts the points that lie in 0..1, as fractions of a picture do and its pixels do not.
class FractionCount {
 public:
  void add(Point p) {
    ++points_;
    if (p.x >= 0 && p.x <= 1 && p.y >= 0 && p.y <= 1) ++fractions_;
  }
  [[nodiscard]] bool are_most() const { return 2 * fractions_ > points_; }
  [[nodiscard]] bool are_most_of_several() const { return are_most() && fractions_ >= 3; }

 private:
  std::size_t points_ = 0;
  std::size_t fractions_ = 0;
};

}  // namespace fovea
