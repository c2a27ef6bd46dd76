#include "classical/judd_features.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "classical/methods.h"
#include "classical/operations.h"

namespace fovea::classical {
namespace {

// Minus the logarithm of the fraction of pixels in each pixel's bin, with one added to every bin.
Map self_information(const Map& bins, int count) {
  std::vector<double> table(count, 1);
  for (const float bin : bins.values) table[static_cast<std::size_t>(bin)] += 1;
  for (double& entry : table)
    entry = -std::log(entry / static_cast<double>(bins.size.area() + count));
  return elementwise([&](float bin) { return table[static_cast<std::size_t>(bin)]; }, bins);
}

// Of a map in [0, 1].
Map quantise(const Map& map, float count) {
  return elementwise([count](float v) { return std::min(count - 1, std::floor(count * v)); }, map);
}

Map histogram_self_information(const Map& map) {
  return self_information(quantise(normalise_min_max(map), 100), 100);
}

// The third derivative of a Gaussian, which stands in for a steerable pyramid's tabulated filters.
Map oriented_band(const Map& level, int orientation) {
  const double angle = orientation * std::numbers::pi / kOrientations;
  Map kernel({9, 9});
  for (int y = -4; y <= 4; ++y) {
    for (int x = -4; x <= 4; ++x) {
      const double t = (x * std::cos(angle) + y * std::sin(angle)) / 1.1;
      kernel.at(x + 4, y + 4) =
          static_cast<float>((t * t * t - 3 * t) * std::exp(-(x * x + y * y) / 2.42));
    }
  }
  return correlate(level, kernel);
}

Map band_energy(const Map& band) {
  if (is_flat(band)) return Map(kJuddGrid, 1);
  Map energy = gaussian_blur(elementwise([](float v) { return std::abs(v); }, band), 2, 3);
  normalise(energy);
  const auto cells = static_cast<float>(energy.size.area());
  return resize(elementwise([cells](float v) { return v * cells; }, energy), kJuddGrid,
                Interpolation::cubic);
}

// Thirteen energies, and then Torralba's saliency.
void add_band_features(const Map& grey, std::vector<Map>& features) {
  features.push_back(band_energy(elementwise(std::minus(), grey, gaussian_blur(grey, 1, 3))));
  Map torralba(kJuddGrid, 1);
  for (int n = 0; const Map& level : gaussian_pyramid(grey, 4)) {
    for (int angle = 0; angle < kOrientations; ++angle, ++n) {
      const Map band = oriented_band(level, angle);
      if (n < 3 * kOrientations) features.push_back(band_energy(band));
      add_to(torralba, resize(histogram_self_information(band), kJuddGrid, Interpolation::linear),
             std::ldexp(2.0F, n / 6));
    }
  }
  const float peak = std::ranges::max(torralba.values);
  features.push_back(elementwise([peak](float v) { return v / peak; }, torralba));
}

// The median in a square is in the highest bin that at least half of the square reaches.
Map median_bins(const Map& bins, int side) {
  const std::vector<double> ones(side, 1);
  const AxisFilter box =
      sliding_filter(bins.size.width, ones, (1 - side) / 2, 1, Border::replicate);
  Map median(bins.size);
  for (int bin = 1; bin < 10; ++bin) {
    const Map reach =
        filter(elementwise([bin](double v) { return v >= bin ? 1 : 0; }, bins), box, box);
    add_to(median, elementwise([](float fraction) { return fraction >= 0.5F ? 1 : 0; }, reach));
  }
  return median;
}

void add_colour_features(const std::array<Map, 3>& channels, std::vector<Map>& features) {
  for (const Map& channel : channels) {
    const Map rare = histogram_self_information(channel);
    const auto range = std::ranges::minmax(rare.values);
    features.push_back(channel);
    features.push_back(elementwise([range](float v) { return (v - range.min) / range.max; }, rare));
  }
  for (const int side : {1, 2, 4, 8, 16}) {
    Map colours;
    for (float place = 1; const Map& channel : channels) {
      add_to(colours, median_bins(quantise(channel, 10), side), place);
      place *= 10;
    }
    features.push_back(self_information(colours, 1000));
  }
}

// In the picture's own geometry, over half its diagonal.
Map distance_from_centre(Size picture) {
  Map distance(kJuddGrid);
  for (int y = 0; y < kJuddGrid.height; ++y) {
    for (int x = 0; x < kJuddGrid.width; ++x) {
      const double across = ((2 * x + 1.0) / kJuddGrid.width - 1) * picture.width;
      const double down = ((2 * y + 1.0) / kJuddGrid.height - 1) * picture.height;
      distance.at(x, y) =
          static_cast<float>(std::hypot(across, down) / std::hypot(picture.width, picture.height));
    }
  }
  return distance;
}

}  // namespace

std::vector<Map> judd_features(const Rgb& input) {
  const std::array<Map, 3> channels = split_channels(resize(input, kJuddGrid));
  std::vector<Map> features;
  add_band_features(mean_channel(channels), features);
  for (const Map& map : conspicuity_maps(input)) {
    features.push_back(resize(normalise_min_max(map), kJuddGrid, Interpolation::linear));
  }
  add_colour_features(channels, features);
  features.push_back(distance_from_centre(input.size));
  return features;
}

}  // namespace fovea::classical
