#include "metrics/fixation_maps.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "metrics/kernels.h"

namespace fovea {
namespace {

// A Gaussian that sums to 1 within `radius`, wrapped round a circle of `period` pixels.
std::vector<double> periodic_gaussian(double sigma, int radius, int period) {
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

}  // namespace

WeightedPixels count_fixations(Size size, std::span<const Point> fixations, Protocol protocol) {
  std::vector<std::size_t> indices;
  indices.reserve(fixations.size());
  for (const Point point : fixations) indices.push_back(pixel_index(point, size, size));
  std::ranges::sort(indices);
  WeightedPixels fixated;
  for (const std::size_t pixel : indices) {
    if (fixated.empty() || fixated.back().pixel != pixel) {
      fixated.push_back({pixel, 1});
    } else if (protocol == Protocol::tuebingen) {
      fixated.back().weight += 1;
    }
  }
  return fixated;
}

std::vector<double> values_at(const Field& map, const WeightedPixels& fixated) {
  std::vector<double> values;
  values.reserve(fixated.size());
  for (const WeightedPixel& entry : fixated) values.push_back(map.values[entry.pixel]);
  return values;
}

double total_weight(const WeightedPixels& fixated) {
  double total = 0;
  for (const WeightedPixel& entry : fixated) total += entry.weight;
  return total;
}

// Mirroring at both ends repeats a pixel, and its image at -1 - pixel, every 2 * length.
AxisGaussian AxisGaussian::mirrored(int length, double sigma) {
  AxisGaussian gaussian;
  gaussian.direct_ = periodic_gaussian(sigma, static_cast<int>(std::lround(4 * sigma)), 2 * length);
  gaussian.reflected_ = gaussian.direct_;
  return gaussian;
}

// Past 9 sigma a Gaussian is below the rounding of a double.
AxisGaussian AxisGaussian::wrapped(int length, int period, double sigma) {
  AxisGaussian gaussian;
  gaussian.direct_ = periodic_gaussian(sigma, static_cast<int>(std::ceil(9 * sigma)), period);
  gaussian.reflected_.resize(2 * static_cast<std::size_t>(length));
  return gaussian;
}

SparseBlur::SparseBlur(Size size, const WeightedPixels& fixated, const AxisGaussian& across,
                       const AxisGaussian& down)
    : down_(&down) {
  std::vector<double> row(size.width);
  for (auto entry = fixated.begin(); entry != fixated.end();) {
    const std::size_t y = entry->pixel / size.width;
    std::ranges::fill(row, 0.0);
    for (; entry != fixated.end() && entry->pixel / size.width == y; ++entry) {
      const auto from = static_cast<int>(entry->pixel % size.width);
      for (int x = 0; x < size.width; ++x) row[x] += entry->weight * across.weight(from, x);
    }
    const auto holds = [](double value) { return value != 0; };
    const auto left = std::ranges::find_if(row, holds);
    const auto right = std::ranges::find_if(std::views::reverse(row), holds).base();
    bands_.push_back(
        {static_cast<int>(y), static_cast<std::size_t>(left - row.begin()), {left, right}});
  }
}

void SparseBlur::row(int y, std::span<double> out) const {
  std::ranges::fill(out, 0.0);
  for (const Band& band : bands_) {
    if (const double weight = down_->weight(band.y, y); weight != 0)
      add_scaled(&out[band.left], band.values, weight);
  }
}

double SparseBlur::at(int x, int y) const {
  double sum = 0;
  for (const Band& band : bands_) {
    const std::size_t place = x - band.left;  // Left of the band, this wraps round.
    if (place < band.values.size()) sum += down_->weight(band.y, y) * band.values[place];
  }
  return sum;
}

SparseBlur SparseBlur::keep_columns(std::span<const int> columns) const {
  SparseBlur kept(down_);
  for (const Band& band : bands_) {
    auto column = std::ranges::lower_bound(columns, static_cast<int>(band.left));
    Band own{band.y, static_cast<std::size_t>(column - columns.begin()), {}};
    for (; column != columns.end() && *column - band.left < band.values.size(); ++column)
      own.values.push_back(band.values[*column - band.left]);
    if (!own.values.empty()) kept.bands_.push_back(std::move(own));
  }
  return kept;
}

// MIT blurs by FFT, on a square whose side is a power of two.
Field empirical_map(Size size, const WeightedPixels& fixated, double sigma, Protocol protocol) {
  const auto side = static_cast<int>(std::bit_ceil<unsigned>(std::max(size.width, size.height)));
  const auto along = [&](int length) {
    return protocol == Protocol::mit ? AxisGaussian::wrapped(length, side, sigma)
                                     : AxisGaussian::mirrored(length, sigma);
  };
  const AxisGaussian down = along(size.height);
  const SparseBlur blurred(size, fixated, along(size.width), down);
  Field map(size);
  for (int y = 0; y < size.height; ++y) blurred.row(y, map.row(y));
  return map;
}

}  // namespace fovea
