#include "metrics/field.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "imgproc/simd.h"

namespace fovea {
namespace {

using Filter = BasicFilter<double>;

constexpr std::size_t kLanes = 4;
constexpr std::size_t kBlock = 8 * kLanes;  // As many sums as the vector registers hold.
using Vector = double __attribute__((vector_size(8 * kLanes)));
using Unaligned [[gnu::aligned(8), gnu::may_alias]] = Vector;
static_assert(alignof(Unaligned) == 8);

struct alignas(64) Block {
  std::array<double, kBlock> values;
};

[[gnu::always_inline]] inline void mix_blocks(const Block* blocks, std::span<const double> weights,
                                              double* out) {
  std::array<Vector, kBlock / kLanes> sums{};
  for (const double weight : weights) {
    const auto* vectors = reinterpret_cast<const Unaligned*>(blocks++);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * vectors[i];
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < sums.size(); ++i) reinterpret_cast<Unaligned*>(out)[i] = sums[i];
}

// A strip of columns at a time, copied so that it stays in the nearest cache.
FOVEA_VECTORISED void filter_strips(const Field& field, const Filter& down, Field& out) {
  const std::size_t width = field.size.width;
  std::vector<Block> strip(field.size.height);
  Block sums{};
  for (std::size_t x = 0; x < width; x += kBlock) {
    const std::size_t length = std::min(kBlock, width - x);
    for (int y = 0; y < field.size.height; ++y) {
      std::ranges::copy(field.row(y).subspan(x, length), strip[y].values.begin());
    }
    for (int y = 0; y < out.size.height; ++y) {
      double* target = &out.row(y)[x];
      mix_blocks(&strip[down.first[y]], down.weights_of(y),
                 length == kBlock ? target : sums.values.data());
      if (length < kBlock) std::copy_n(sums.values.begin(), length, target);
    }
  }
}

Filter corner_aligned(int inputs, int outputs) {
  Filter filter;
  filter.taps = std::min(inputs, 2);
  for (int i = 0; i < outputs; ++i) {
    const double place = outputs == 1 ? 0 : static_cast<double>(i) * (inputs - 1) / (outputs - 1);
    const int first = std::min(static_cast<int>(place), inputs - filter.taps);
    filter.first.push_back(first);
    filter.weights.push_back(1 - (place - first));
    if (filter.taps == 2) filter.weights.push_back(place - first);
  }
  return filter;
}

// Each output is its nearest input plus weighted differences, which are 0 where the map is level.
Field resize_down(Field field, int height, Protocol protocol) {
  const int inputs = field.size.height;
  if (inputs == height) return field;
  const Filter down = protocol == Protocol::tuebingen
                          ? corner_aligned(inputs, height)
                          : resize_filter<double>(inputs, {0, static_cast<double>(inputs)}, height,
                                                  Interpolation::cubic);
  Field out({field.size.width, height});
  for (int y = 0; y < height; ++y) {
    const auto weights = down.weights_of(y);
    const auto heaviest = static_cast<int>(std::ranges::max_element(weights) - weights.begin());
    const auto nearest = field.row(down.first[y] + heaviest);
    const auto row = out.row(y);
    std::ranges::copy(nearest, row.begin());
    for (int tap = 0; tap < down.taps; ++tap) {
      const auto input = field.row(down.first[y] + tap);
      const double weight = weights[tap];
      for (std::size_t x = 0; x < row.size(); ++x) row[x] += weight * (input[x] - nearest[x]);
    }
  }
  return out;
}

}  // namespace

Field filter_down(const Field& field, const Filter& down) {
  Field out({field.size.width, down.outputs()});
  filter_strips(field, down, out);
  return out;
}

Field filter(const Field& field, const Filter& across, const Filter& down) {
  return filter_down(transposed(filter_down(transposed(field), across)), down);
}

Field blur(const Field& field, double sigma) {
  return filter(field, blur_filter<double>(field.size.width, sigma, Border::zero),
                blur_filter<double>(field.size.height, sigma, Border::zero));
}

Field resize(Field field, Size size, Protocol protocol) {
  if (field.size.width != size.width) {
    field = transposed(resize_down(transposed(field), size.width, protocol));
  }
  return resize_down(std::move(field), size.height, protocol);
}

}  // namespace fovea
