// Harel, Koch & Perona 2006, with the defaults of their toolbox: a random walk that lingers where a
// feature differs from its neighbours.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "classical/methods.h"
#include "classical/operations.h"

namespace fovea::classical {
namespace {

constexpr int kGridSide = 32;
constexpr int kGbvsLevels = 5;

Size input_size(Size picture) {
  constexpr int kShortestSide = 128;
  const auto [shorter, longer] = std::minmax(picture.width, picture.height);
  if (shorter >= kShortestSide) return limit_size(picture);
  const double enlarged = std::ceil(static_cast<double>(longer) * kShortestSide / shorter);
  return with_longer_side(picture, static_cast<int>(std::min(enlarged, 2048.0)));
}

// The light that the toolbox's monitor gives for a channel's value.
Map to_luminance(const Map& channel, std::size_t which) {
  using Knots = std::array<float, 11>;
  static constexpr Knots kLevel = {0, 20, 40, 60, 80, 100, 130, 160, 200, 230, 255};
  static constexpr std::array<Knots, 3> kLight = {
      {{.025F, .027F, .032F, .049F, .092F, .153F, .306F, .493F, .688F, .831F, 1},
       {.008F, .010F, .015F, .036F, .083F, .151F, .313F, .501F, .697F, .834F, 1},
       {.042F, .044F, .050F, .074F, .122F, .195F, .358F, .529F, .710F, .848F, 1}}};
  return elementwise(
      [which](float value) {
        const float level = 255 * value;
        const auto i =
            std::upper_bound(kLevel.begin() + 1, kLevel.end() - 1, level) - kLevel.begin();
        return std::lerp(kLight[which][i - 1], kLight[which][i],
                         (level - kLevel[i - 1]) / (kLevel[i] - kLevel[i - 1]));
      },
      channel);
}

// DKL's luminance, red-green and blue-yellow. Only differences matter, so they have no offsets.
std::vector<Map> colour_features(const std::array<Map, 3>& channels) {
  constexpr std::array<std::array<float, 3>, 3> kAxes = {
      {{0.4134F, 1.3425F, 0.2604F}, {0.6334F, -0.3702F, -0.2656F}, {-0.1708F, -0.5278F, 0.6956F}}};
  std::vector<Map> features(kAxes.size());
  for (std::size_t c = 0; c < 3; ++c) {
    const Map light = to_luminance(channels[c], c);
    for (std::size_t axis = 0; axis < 3; ++axis) add_to(features[axis], light, kAxes[axis][c]);
  }
  return features;
}

// The weights are symmetric, so the walk's equilibrium is each cell's fraction of them. Its mean
// is 1.
Map activation(const Map& feature) {
  if (is_flat(feature)) return Map(feature.size, 1);
  const int width = feature.size.width;
  const int height = feature.size.height;
  const double sigma = 0.15 * (width + height) / 2;
  std::array<float, 2 * kGridSide - 1> proximity{};
  for (int d = 1 - kGridSide; float& weight : proximity) {
    weight = static_cast<float>(std::exp(-0.5 * std::pow(d++ / sigma, 2)));
  }
  Map edge_weights(feature.size);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int v = 0; v < height; ++v) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int u = 0; u < width; ++u) {
          sum += std::abs(feature.at(u, v) - feature.at(x, y)) * proximity[kGridSide - 1 + u - x];
        }
        edge_weights.at(x, y) += sum * proximity[kGridSide - 1 + v - y];
      }
    }
  }
  normalise(edge_weights);
  return elementwise([cells = width * height](double probability) { return probability * cells; },
                     edge_weights);
}

Map gbvs_saliency(const Rgb& input, int /*threads*/) {
  std::array<Map, 3> channels = split_channels(input);
  const bool is_grey =
      channels[0].values == channels[1].values && channels[1].values == channels[2].values;
  const std::vector<Map> intensity =
      gaussian_pyramid(elementwise([](float r, float g, float b) { return std::max({r, g, b}); },
                                   channels[0], channels[1], channels[2]),
                       kGbvsLevels);
  const Size grid = with_longer_side(input.size, kGridSide);
  Map sum;
  for (int level = 1; level < kGbvsLevels; ++level) {
    for (Map& channel : channels) channel = pyramid_down(channel);
    if (level < 2) continue;
    std::vector<Map> features = is_grey ? std::vector<Map>() : colour_features(channels);
    features.push_back(intensity[level]);
    for (int angle = 0; angle < kOrientations; ++angle) {
      features.push_back(attenuate_borders(gabor_energy(intensity[level], angle), 13));
    }
    for (const Map& feature : features) {
      add_to(sum, elementwise([](float a) { return a * std::sqrt(a); },
                              activation(resize(feature, grid, Interpolation::cubic))));
    }
  }
  return upsample_and_normalise(
      gaussian_blur(normalise_min_max(attenuate_borders(sum, 4)), 0.02 * kGridSide, 1));
}

}  // namespace

Method gbvs() { return {input_size, gbvs_saliency}; }

}  // namespace fovea::classical
