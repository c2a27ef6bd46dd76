#include "classical/operations.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "imgproc/simd.h"

namespace fovea::classical {
namespace {

FOVEA_VECTORISED void add_correlation(std::span<float> sum, const float* row,
                                      std::span<const float> taps) {
  for (const float tap : taps) {
#pragma omp simd
    for (std::size_t x = 0; x < sum.size(); ++x) sum[x] += tap * row[x];
    ++row;
  }
}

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
  kernel = each([mean](float tap) { return tap - mean; }, kernel);
  const double norm = std::sqrt(std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0));
  return each([norm](float tap) { return tap / norm; }, kernel);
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

Size own_size(Size picture) {
  return with_longer_side(picture, std::min(2048, std::max(picture.width, picture.height)));
}

std::array<Map, 3> channels_of(const Rgb& picture) {
  std::array<Map, 3> channels = {Map(picture.size), Map(picture.size), Map(picture.size)};
  for (std::size_t c = 0; c < 3; ++c) {
    for (std::size_t i = 0; i < picture.size.area(); ++i) {
      channels[c].values[i] = static_cast<float>(picture.values[3 * i + c]) / 255;
    }
  }
  return channels;
}

Map mean_of(const std::array<Map, 3>& channels) {
  return each([](float r, float g, float b) { return (r + g + b) / 3; }, channels[0], channels[1],
              channels[2]);
}

bool is_flat(const Map& map) {
  const auto [least, peak] = std::ranges::minmax(map.values);
  return peak - least <= 1e-5F * (1 + std::abs(peak));
}

Map stretched(const Map& map) {
  if (is_flat(map)) return Map(map.size);
  const auto range = std::ranges::minmax(map.values);
  return each([range](float v) { return (v - range.min) / (range.max - range.min); }, map);
}

Map finished(const Map& map) {
  return stretched(resize(map, with_longer_side(map.size, 400), Interpolation::cubic));
}

Map smoothed(const Map& map, double sigma, int radius) {
  return blur(map, sigma, Border::replicate, radius);
}

Map halved(const Map& map) {
  constexpr std::array<double, 6> kKernel = {1, 5, 10, 10, 5, 1};
  return filter(map, sliding_filter(map.size.width, kKernel, -2, 2, Border::renormalise),
                sliding_filter(map.size.height, kKernel, -2, 2, Border::renormalise));
}

std::vector<Map> pyramid_of(Map map, int levels) {
  std::vector<Map> pyramid;
  pyramid.push_back(std::move(map));
  while (std::ssize(pyramid) < levels) pyramid.push_back(halved(pyramid.back()));
  return pyramid;
}

Map faded(Map map, int width) {
  width = std::min(width, std::min(map.size.width, map.size.height) / 2);
  const auto share = [width](int i, int length) {
    return static_cast<float>(std::min({i + 1, length - i, width + 1})) /
           static_cast<float>(width + 1);
  };
  for (int y = 0; y < map.size.height; ++y) {
    for (int x = 0; x < map.size.width; ++x) {
      map.at(x, y) *= share(x, map.size.width) * share(y, map.size.height);
    }
  }
  return map;
}

Map correlated(const Map& map, const Map& kernel) {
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
      add_correlation(out.row(y), padded.row(from).data(), kernel.row(row));
    }
  }
  return out;
}

Map gabor_energy(const Map& map, int orientation) {
  return each([](float even, float odd) { return std::abs(even) + std::abs(odd); },
              correlated(map, gabor_kernel(orientation, 0)),
              correlated(map, gabor_kernel(orientation, std::numbers::pi / 2)));
}

Map promoted(const Map& map) {
  Map tens = each([](float v) { return 10 * v; }, stretched(map));
  double sum = 0;
  int peaks = 0;
  for (int y = 1; y + 1 < tens.size.height; ++y) {
    for (int x = 1; x + 1 < tens.size.width; ++x) {
      const float around = std::max(
          {1.0F, tens.at(x - 1, y), tens.at(x + 1, y), tens.at(x, y - 1), tens.at(x, y + 1)});
      if (tens.at(x, y) < around) continue;
      sum += tens.at(x, y);
      ++peaks;
    }
  }
  if (peaks == 0) return tens;
  const double gain = std::pow(peaks == 1 ? 10 : 10 - sum / peaks, 2);
  return each([gain](float v) { return gain * v; }, tens);
}

}  // namespace fovea::classical
