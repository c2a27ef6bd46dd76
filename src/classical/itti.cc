// Itti, Koch & Niebur 1998: centre-surround contrast in colour, intensity and orientation. Its
// winner-take-all stage orders fixations and does not change the map, so it is left out.

#include <algorithm>
#include <cmath>

#include "classical/methods.h"
#include "classical/operations.h"

namespace fovea::classical {
namespace {

constexpr int kLevels = 9;
constexpr int kFirstCentre = 2;
constexpr int kLastCentre = 4;

// Six differences between fine and coarse levels, summed at the coarsest centre.
Map centre_surround(const std::vector<Map>& pyramid) {
  Map sum;
  for (int centre = kFirstCentre; centre <= kLastCentre; ++centre) {
    if (centre > kFirstCentre) sum = pyramid_down(sum);
    const Map& fine = pyramid[centre];
    for (const int surround : {centre + 3, centre + 4}) {
      const Map coarse = resize(pyramid[surround], fine.size, Interpolation::linear);
      add_to(sum, normalise_itti(
                      elementwise([](float a, float b) { return std::abs(a - b); }, fine, coarse)));
    }
  }
  return sum;
}

// Red less green, and blue less yellow. Hue cannot be seen in the dark.
std::array<Map, 2> colour_opponency(const std::array<Map, 3>& channels, const Map& intensity) {
  const float dark = std::ranges::max(intensity.values) / 10;
  const auto hue = [&](const Map& channel) {
    return elementwise([dark](float v, float i) { return i > dark ? v / i : 0; }, channel,
                       intensity);
  };
  const auto over = [](float own, float a, float b) { return std::max(0.0F, own - (a + b) / 2); };
  const auto red_green = [&](float r, float g, float b) { return over(r, g, b) - over(g, r, b); };
  const auto blue_yellow = [&](float r, float g, float b) {
    return over(b, r, g) - std::max(0.0F, std::min(r, g) - b);
  };
  const Map r = hue(channels[0]);
  const Map g = hue(channels[1]);
  const Map b = hue(channels[2]);
  return {elementwise(red_green, r, g, b), elementwise(blue_yellow, r, g, b)};
}

Map itti_saliency(const Rgb& input, int /*threads*/) {
  Map sum;
  for (const Map& map : conspicuity_maps(input)) add_to(sum, map);
  const double sigma = 0.03 * std::max(sum.size.width, sum.size.height);
  return upsample_and_normalise(gaussian_blur(normalise_min_max(attenuate_borders(sum, 4)), sigma,
                                              static_cast<int>(std::lround(2 * sigma))));
}

}  // namespace

std::array<Map, 3> conspicuity_maps(const Rgb& input) {
  const std::array<Map, 3> channels = split_channels(input);
  const std::vector<Map> intensity = gaussian_pyramid(mean_channel(channels), kLevels);
  Map colour;
  for (const Map& opponent : colour_opponency(channels, intensity.front())) {
    add_to(colour, centre_surround(gaussian_pyramid(opponent, kLevels)));
  }
  Map orientation;
  for (int angle = 0; angle < kOrientations; ++angle) {
    std::vector<Map> energy(kLevels);
    for (int level = kFirstCentre; level < kLevels; ++level) {
      energy[level] = gabor_energy(intensity[level], angle);
    }
    add_to(orientation, normalise_itti(centre_surround(energy)));
  }
  return {normalise_itti(colour), normalise_itti(centre_surround(intensity)),
          normalise_itti(orientation)};
}

Method itti() {
  return {[](Size picture) { return with_longer_side(picture, 640); }, itti_saliency};
}

}  // namespace fovea::classical
