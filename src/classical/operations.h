// What the classical methods share. The constants of pyramid_down, attenuate_borders, gabor_energy
// and normalise_itti are those of Harel's GBVS toolbox. Filters replicate the edges.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "fovea/raster.h"
#include "imgproc/resample.h"

namespace fovea::classical {

// Applies `function` to the maps' values, pixel by pixel. They have one size.
template <typename Function, typename... Maps>
Map elementwise(const Function& function, const Map& first, const Maps&... others) {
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
Size limit_size(Size picture);

std::array<Map, 3> split_channels(const Rgb& picture);  // In [0, 1].
Map mean_channel(const std::array<Map, 3>& channels);

// Whether its values, which are of the order of 1, differ by no more than rounding.
bool is_flat(const Map& map);
// Over [0, 1]. A flat map becomes 0.
Map normalise_min_max(const Map& map);
// For a map of few cells: enlarged bicubically until a bilinear step can do the rest, and
// scaled to [0, 1].
Map upsample_and_normalise(const Map& map);

Map gaussian_blur(const Map& map, double sigma, int radius);
Map pyramid_down(const Map& map);
std::vector<Map> gaussian_pyramid(Map map, int levels);  // Level 0 is the map.
// Brought down towards 0 over the `width` pixels nearest each edge.
Map attenuate_borders(Map map, int width);

// `kernel` has odd sides.
Map correlate(const Map& map, const Map& kernel);
inline constexpr int kOrientations = 4;  // 45 degrees apart.
Map gabor_energy(const Map& map, int orientation);

// The operator N of Itti et al. 1998: strong if the map has one high peak, and weak if it has many
// alike.
Map normalise_itti(const Map& map);

}  // namespace fovea::classical
