#include "imgproc/integral_image.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace fovea {

IntegralImage::IntegralImage(const Map& grid, Size picture)
    : sums_({grid.size.width + 1, grid.size.height + 1}), picture_(picture) {
  for (int y = 0; y < grid.size.height; ++y) {
    double row = 0;
    for (int x = 0; x < grid.size.width; ++x) {
      row += grid.at(x, y);
      sums_.at(x + 1, y + 1) = sums_.at(x + 1, y) + row;
    }
  }
}

double IntegralImage::before(int x, int y) const {
  const auto corner = [](int pixel, int pixels, int corners) {
    const double place = static_cast<double>(pixel) * (corners - 1) / pixels;
    const int first = std::min(static_cast<int>(place), corners - 2);
    return std::pair(first, place - first);
  };
  const auto [left, across] = corner(x, picture_.width, sums_.size.width);
  const auto [top, down] = corner(y, picture_.height, sums_.size.height);
  return std::lerp(std::lerp(sums_.at(left, top), sums_.at(left + 1, top), across),
                   std::lerp(sums_.at(left, top + 1), sums_.at(left + 1, top + 1), across), down);
}

double IntegralImage::sum(Box box) const {
  return std::max(0.0, before(box.right(), box.bottom()) - before(box.x, box.bottom()) -
                           before(box.right(), box.y) + before(box.x, box.y));
}

}  // namespace fovea
