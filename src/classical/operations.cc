#include "classical/operations.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "imgproc/kernels.h"

namespace fovea::classical {
namespace {

Map gabor_kernel(int orientation, double phase) {
  constexpr int kRadius = 13;
  const double angle = orientation * std::numbers::pi / kOrientations;
  Map kernel({2 * kRadius + 1, 2 * kRadius + 1});
  for (int y = -kRadius; y <= kRadius; ++y) {
    for (int x = -kRadius; x <= kRadius; ++x) {
      const double u = y * std::cos(angle) - x * std::sin(angle);
      const double v = y * std::sin(angle) + x * std::cos(angle);
      kernel.at(x + kRadius, y + kRadius) =
          static_cast<float>(std::cos(2 * u + phase) * std::exp(-u * u / 8 - v * v / 32));
    }
  }
  const std::vector<float>& taps = kernel.values;
  const double mean =
      std::accumulate(taps.begin(), taps.end(), 0.0) / static_cast<double>(taps.size());
  kernel = elementwise([mean](float tap) { return tap - mean; }, kernel);
  const double norm = std::sqrt(std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0));
  return elementwise([norm](float tap) { return tap / norm; }, kernel);
}

}  // namespace

void add_to(Map& sum, const Map& map, float weight) {
  if (sum.values.empty()) sum = Map(map.size);
  for (std::size_t i = 0; i < map.values.size(); ++i) sum.values[i] += weight * map.values[i];
}

Size with_longer_side(Size size, int side) {
  const double scale = static_cast<double>(side) / std::max(size.width, size.height);
  const auto scaled = [scale](int length) {
    return std::max(1, static_cast<int>(std::lround(length * scale)));
  };
  return {scaled(size.width), scaled(size.height)};
}

Size limit_size(Size picture) {
  return with_longer_side(picture, std::min(2048, std::max(picture.width, picture.height)));
}

std::array<Map, 3> split_channels(const Rgb& picture) {
  std::array<Map, 3> channels = {Map(picture.size), Map(picture.size), Map(picture.size)};
  for (std::size_t c = 0; c < 3; ++c) {
    for (std::size_t i = 0; i < picture.size.area(); ++i) {
      channels[c].values[i] = static_cast<float>(picture.values[3 * i + c]) / 255;
    }
  }
  return channels;
}

Map mean_channel(const std::array<Map, 3>& channels) {
  return elementwise([](float r, float g, float b) { return (r + g + b) / 3; }, channels[0],
                     channels[1], channels[2]);
}

bool is_flat(const Map& map) {
  const auto [least, peak] = std::ranges::minmax(map.values);
  return peak - least <= 1e-5F * (1 + std::abs(peak));
}

Map normalise_min_max(const Map& map) {
  if (is_flat(map)) return Map(map.size);
  const auto range = std::ranges::minmax(map.values);
  return elementwise([range](float v) { return (v - range.min) / (range.max - range.min); }, map);
}

Map upsample_and_normalise(const Map& map) {
  return normalise_min_max(resize(map, with_longer_side(map.size, 400), Interpolation::cubic));
}

Map gaussian_blur(const Map& map, double sigma, int radius) {
  return blur(map, sigma, Border::replicate, radius);
}

Map pyramid_down(const Map& map) {
  constexpr std::array<double, 6> kKernel = {1, 5, 10, 10, 5, 1};
  return filter(map, sliding_filter(map.size.width, kKernel, -2, 2, Border::renormalise),
                sliding_filter(map.size.height, kKernel, -2, 2, Border::renormalise));
}

std::vector<Map> gaussian_pyramid(Map map, int levels) {
  std::vector<Map> pyramid;
  pyramid.push_back(std::move(map));
  while (std::ssize(pyramid) < levels) pyramid.push_back(pyramid_down(pyramid.back()));
  return pyramid;
}

Map attenuate_borders(Map map, int width) {
  width = std::min(width, std::min(map.size.width, map.size.height) / 2);
  const auto ramp = [width](int i, int length) {
    return static_cast<float>(std::min({i + 1, length - i, width + 1})) /
           static_cast<float>(width + 1);
  };
  for (int y = 0; y < map.size.height; ++y) {
    for (int x = 0; x < map.size.width; ++x) {
      map.at(x, y) *= ramp(x, map.size.width) * ramp(y, map.size.height);
    }
  }
  return map;
}

Map correlate(const Map& map, const Map& kernel) {
  const auto [width, height] = map.size;
  const int reach = kernel.size.width / 2;
  Map padded({width + 2 * reach, height});
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < padded.size.width; ++x) {
      padded.at(x, y) = map.at(std::clamp(x - reach, 0, width - 1), y);
    }
  }
  Map out(map.size);
  for (int y = 0; y < height; ++y) {
    for (int row = 0; row < kernel.size.height; ++row) {
      const int from = std::clamp(y + row - kernel.size.height / 2, 0, height - 1);
      add_correlation(padded.row(from).data(), kernel.row(row), out.row(y));
    }
  }
  return out;
}

Map gabor_energy(const Map& map, int orientation) {
  return elementwise([](float even, float odd) { return std::abs(even) + std::abs(odd); },
                     correlate(map, gabor_kernel(orientation, 0)),
                     correlate(map, gabor_kernel(orientation, std::numbers::pi / 2)));
}

Map normalise_itti(const Map& map) {
  Map scaled = elementwise([](float v) { return 10 * v; }, normalise_min_max(map));
  double sum = 0;
  int maxima = 0;
  for (int y = 1; y + 1 < scaled.size.height; ++y) {
    for (int x = 1; x + 1 < scaled.size.width; ++x) {
      const float around = std::max({1.0F, scaled.at(x - 1, y), scaled.at(x + 1, y),
                                     scaled.at(x, y - 1), scaled.at(x, y + 1)});
      if (scaled.at(x, y) < around) continue;
      sum += scaled.at(x, y);
      ++maxima;
    }
  }
  if (maxima == 0) return scaled;
  const double gain = std::pow(maxima == 1 ? 10 : 10 - sum / maxima, 2);
  return elementwise([gain](float v) { return gain * v; }, scaled);
}

}  // namespace fovea::classical
