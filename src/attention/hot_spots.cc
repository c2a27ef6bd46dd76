#include "attention/hot_spots.h"

#include <algorithm>
#include <functional>

#include "attention/watershed.h"
#include "imgproc/boxes.h"
#include "imgproc/integral_image.h"
#include "imgproc/resample.h"

namespace fovea {

double compute_lift(double attention, Box box, Size picture) {
  return attention * static_cast<double>(picture.area()) / static_cast<double>(box.size().area());
}

std::vector<HotSpot> find_hot_spots(const Prediction& prediction) {
  constexpr double kShortSide = 72;
  constexpr double kLeastFraction = 0.08;  // Of the first spot's attention.
  const Map& grid = prediction.grid();
  const double scale = std::min(1.0, kShortSide / std::min(grid.size.width, grid.size.height));
  const Map coarse = resize(
      grid, {static_cast<int>(scale * grid.size.width), static_cast<int>(scale * grid.size.height)},
      Interpolation::linear);

  const IntegralImage sums(grid, prediction.size());
  // What is under twice the mean is only the pull of the centre, however wide it is.
  const float threshold =
      std::min(2 / static_cast<float>(grid.size.area()), std::ranges::max(coarse.values) / 2);
  std::vector<HotSpot> spots;
  for (const Basin& basin : watershed(coarse, threshold)) {
    const Box box = cells_to_pixels(basin.cells, coarse.size, prediction.size());
    const double attention = sums.sum(box);
    spots.push_back({box, attention, compute_lift(attention, box, prediction.size())});
  }
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::attention);
  std::erase_if(spots, [least = kLeastFraction * spots.front().attention](const HotSpot& spot) {
    return spot.attention < least;
  });
  return spots;
}

}  // namespace fovea
