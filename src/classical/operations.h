#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "fovea/raster.h"
#include "imgproc/resample.h"

// What the classical methods share. The constants of halved, faded, gabor_energy and promoted are
// those of Harel's GBVS toolbox. Filters replicate the edges.
namespace fovea::classical {

// Applies `function` to the maps' values, pixel by pixel. They have one size.
template <typename Function, typename... Maps>
Map each(const Function& function, const Map& first, const Maps&... others) {
  Map out(first.size);
  for (std::size_t i = 0; i < out.values.size(); ++i) {
    out.values[i] = static_cast<float>(function(first.values[i], others.values[i]...));
  }
  return out;
}

// An empty `sum` counts as 0.
void add_to(Map& sum, const Map& map, float weight = 1);

Size with_longer_side(Size size, int side);
// A picture's own size, unless that would take memory out of proportion to a map.
Size own_size(Size picture);

std::array<Map, 3> channels_of(const Rgb& picture);  // In [0, 1].
Map mean_of(const std::array<Map, 3>& channels);

// Whether its values, which are of the order of 1, differ by no more than rounding.
bool is_flat(const Map& map);
// Over [0, 1]. A flat map becomes 0.
Map stretched(const Map& map);
// For a map of few cells: enlarged bicubically until a bilinear step can do the rest, and
// stretched.
Map finished(const Map& map);

Map smoothed(const Map& map, double sigma, int radius);
Map halved(const Map& map);
std::vector<Map> pyramid_of(Map map, int levels);  // Level 0 is the map.
// Brought down towards 0 over the `width` pixels nearest each edge.
Map faded(Map map, int width);

// `kernel` has odd sides.
Map correlated(const Map& map, const Map& kernel);
inline constexpr int kOrientations = 4;  // 45 degrees apart.
Map gabor_energy(const Map& map, int orientation);

// Itti's N: strong if the map has one high peak, and weak if it has many alike.
Map promoted(const Map& map);

}  // namespace fovea::classical
