#include "attention/hot_spots.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <utility>

#include "imgproc/boxes.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

// A hill is part of a higher one if the pass between them is above this share of its peak.
constexpr float kPass = 0.6F;
// A spot's box holds its hill down to this share of its peak: two deviations of a Gaussian.
constexpr float kFoot = 0.135F;
// Lesser spots than this share of the first are left out.
constexpr double kLeast = 0.08;

struct Hill {
  float peak;
  Box cells;
  int part_of;  // Itself, or a higher hill.
};

// Lowers the water over the map, as far as `shore`. A cell that comes up alone starts a hill, and
// any other joins its highest neighbour's. The highest hill comes first.
std::vector<Hill> hills_of(const Map& map, float shore) {
  std::vector<int> order;
  for (int cell = 0; cell < std::ssize(map.values); ++cell) {
    if (map.values[cell] >= shore) order.push_back(cell);
  }
  std::ranges::stable_sort(order, std::greater(), [&](int cell) { return map.values[cell]; });

  std::vector<Hill> hills;
  Raster<int, 1> owners(map.size, -1);
  const auto root = [&](int hill) {
    while (hills[hill].part_of != hill) hill = hills[hill].part_of;
    return hill;
  };
  for (const int cell : order) {
    const auto [y, x] = std::div(cell, map.size.width);
    const float level = map.values[cell];
    const Box near = overlap({x - 1, y - 1, 3, 3}, whole(map.size));
    int own = -1;
    float highest = -1;
    for (int i = 0; i < near.width * near.height; ++i) {
      const int u = near.x + i % near.width;
      const int v = near.y + i / near.width;
      if (owners.at(u, v) < 0) continue;
      const int other = root(owners.at(u, v));
      const auto [higher, lower] = std::minmax({own, other});
      if (own >= 0 && own != other && level > kPass * hills[lower].peak) {
        hills[lower].part_of = own = higher;
        hills[higher].cells = around(hills[higher].cells, hills[lower].cells);
      }
      if (map.at(u, v) > highest) own = root(other);
      highest = std::max(highest, map.at(u, v));
    }
    if (own < 0) hills.push_back({level, {x, y, 1, 1}, own = static_cast<int>(hills.size())});
    owners.at(x, y) = own;
    if (level >= kFoot * hills[own].peak) hills[own].cells = around(hills[own].cells, {x, y, 1, 1});
  }
  std::vector<Hill> apart;
  for (int i = 0; i < std::ssize(hills); ++i) {
    if (hills[i].part_of == i) apart.push_back(hills[i]);
  }
  return apart;
}

}  // namespace

BoxSums::BoxSums(const Map& grid, Size picture)
    : sums_({grid.size.width + 1, grid.size.height + 1}), picture_(picture) {
  for (int y = 0; y < grid.size.height; ++y) {
    double row = 0;
    for (int x = 0; x < grid.size.width; ++x)
      sums_.at(x + 1, y + 1) = sums_.at(x + 1, y) + (row += grid.at(x, y));
  }
}

double BoxSums::before(int x, int y) const {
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

double BoxSums::within(Box box) const {
  return std::max(0.0, before(box.right(), box.bottom()) - before(box.x, box.bottom()) -
                           before(box.right(), box.y) + before(box.x, box.y));
}

double lift_of(double attention, Box box, Size picture) {
  return attention * static_cast<double>(picture.area()) / static_cast<double>(box.size().area());
}

std::vector<HotSpot> hot_spots(const Prediction& prediction) {
  constexpr double kShortSide = 72;
  const Map& grid = prediction.grid();
  const double scale = std::min(1.0, kShortSide / std::min(grid.size.width, grid.size.height));
  const Map coarse = resize(
      grid, {static_cast<int>(scale * grid.size.width), static_cast<int>(scale * grid.size.height)},
      Interpolation::linear);

  const BoxSums sums(grid, prediction.size());
  // What is under twice the mean is only the pull of the centre, however wide it is.
  const float shore =
      std::min(2 / static_cast<float>(grid.size.area()), std::ranges::max(coarse.values) / 2);
  std::vector<HotSpot> spots;
  for (const Hill& hill : hills_of(coarse, shore)) {
    const Box box = in_pixels(hill.cells, coarse.size, prediction.size());
    const double attention = sums.within(box);
    spots.push_back({box, attention, lift_of(attention, box, prediction.size())});
  }
  std::ranges::stable_sort(spots, std::greater(), &HotSpot::attention);
  std::erase_if(spots, [least = kLeast * spots.front().attention](const HotSpot& spot) {
    return spot.attention < least;
  });
  return spots;
}

}  // namespace fovea
