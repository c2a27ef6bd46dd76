#include "metrics/fixation_maps.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "imgproc/simd.h"

namespace fovea {
namespace {

// A Gaussian that sums to 1 within `radius`, wound round a circle of `period` pixels.
std::vector<double> wound_gaussian(double sigma, int radius, int period) {
  std::vector<double> table(period);
  double total = 0;
  for (int d = -radius; d <= radius; ++d) {
    const double weight = std::exp(-0.5 * (d / sigma) * (d / sigma));
    table[(d % period + period) % period] += weight;
    total += weight;
  }
  for (double& weight : table) weight /= total;
  return table;
}

FOVEA_VECTORISED void add_scaled(double* sum, std::span<const double> values, double weight) {
#pragma omp simd
  for (std::size_t i = 0; i < values.size(); ++i) sum[i] += weight * values[i];
}

}  // namespace

Spots spots_of(Size size, std::span<const Point> fixations, Protocol protocol) {
  std::vector<std::size_t> pixels;
  pixels.reserve(fixations.size());
  for (const Point point : fixations) pixels.push_back(pixel_of(point, size, size));
  std::ranges::sort(pixels);
  Spots spots;
  for (const std::size_t pixel : pixels) {
    if (spots.empty() || spots.back().pixel != pixel) {
      spots.push_back({pixel, 1});
    } else if (protocol == Protocol::tuebingen) {
      spots.back().weight += 1;
    }
  }
  return spots;
}

std::vector<double> values_at(const Field& map, const Spots& spots) {
  std::vector<double> values;
  values.reserve(spots.size());
  for (const Spot& spot : spots) values.push_back(map.values[spot.pixel]);
  return values;
}

double total_weight(const Spots& spots) {
  double total = 0;
  for (const Spot& spot : spots) total += spot.weight;
  return total;
}

// Mirroring at both ends repeats a pixel, and its image at -1 - pixel, every 2 * length.
Spread Spread::mirrored(int length, double sigma) {
  Spread spread;
  spread.direct_ = wound_gaussian(sigma, static_cast<int>(std::lround(4 * sigma)), 2 * length);
  spread.reflected_ = spread.direct_;
  return spread;
}

// Past 9 sigma a Gaussian is below the rounding of a double.
Spread Spread::wrapped(int length, int period, double sigma) {
  Spread spread;
  spread.direct_ = wound_gaussian(sigma, static_cast<int>(std::ceil(9 * sigma)), period);
  spread.reflected_.resize(2 * static_cast<std::size_t>(length));
  return spread;
}

BlurredSpots::BlurredSpots(Size size, const Spots& spots, const Spread& across, const Spread& down)
    : down_(&down) {
  std::vector<double> row(size.width);
  for (auto spot = spots.begin(); spot != spots.end();) {
    const std::size_t y = spot->pixel / size.width;
    std::ranges::fill(row, 0.0);
    for (; spot != spots.end() && spot->pixel / size.width == y; ++spot) {
      const auto from = static_cast<int>(spot->pixel % size.width);
      for (int x = 0; x < size.width; ++x) row[x] += spot->weight * across.weight(from, x);
    }
    const auto holds = [](double value) { return value != 0; };
    const auto left = std::ranges::find_if(row, holds);
    const auto right = std::ranges::find_if(std::views::reverse(row), holds).base();
    bands_.push_back(
        {static_cast<int>(y), static_cast<std::size_t>(left - row.begin()), {left, right}});
  }
}

void BlurredSpots::row(int y, std::span<double> out) const {
  std::ranges::fill(out, 0.0);
  for (const Band& band : bands_) {
    if (const double weight = down_->weight(band.y, y); weight != 0)
      add_scaled(&out[band.left], band.values, weight);
  }
}

// MIT blurs by FFT, on a square whose side is a power of two.
Field empirical_map(Size size, const Spots& spots, double sigma, Protocol protocol) {
  const auto side = static_cast<int>(std::bit_ceil<unsigned>(std::max(size.width, size.height)));
  const auto along = [&](int length) {
    return protocol == Protocol::mit ? Spread::wrapped(length, side, sigma)
                                     : Spread::mirrored(length, sigma);
  };
  const Spread down = along(size.height);
  const BlurredSpots blurred(size, spots, along(size.width), down);
  Field map(size);
  for (int y = 0; y < size.height; ++y) blurred.row(y, map.row(y));
  return map;
}

}  // namespace fovea
