// The vector loops over rows of pixels, compiled by Highway for each instruction set.
#pragma once

#include <cstdint>
#include <span>

#include "imgproc/resample.h"

namespace fovea {

// Rows of bytes that belong to someone else.
struct ByteRows {
  const std::uint8_t* first;
  std::ptrdiff_t stride;
  int width;  // In pixels.
  int channels;
};

// The weighted sum of rows of `out`'s length, which are `stride` apart.
void mix_rows(const float* first, std::ptrdiff_t stride, std::span<const float> weights,
              std::span<float> out);

// Makes `count` rows from `top` on, and puts them side by side in `out`.
void filter_bytes(const ByteRows& in, const AxisFilter& across, const AxisFilter& down, int top,
                  int count, std::uint8_t* out);

// Filters each row into `out`, which has the size of the result. False, with nothing done, unless
// the filter enlarges so much that a vector of outputs reads within a vector of inputs.
bool enlarge_rows(const Map& map, const AxisFilter& across, Map& out);

// `out` has the size of the result.
void transpose_floats(const Map& map, Map& out);

// Each pair of samples becomes (sample * kept + added) / 256. A tint is kept + 65536 * added.
void blend_pairs(std::span<std::uint8_t> samples, const std::uint32_t* tints);

// By JFIF's matrix.
void ycbcr_to_rgb(const std::uint8_t* y, const std::uint8_t* cb, const std::uint8_t* cr,
                  std::span<std::uint8_t> rgb);

// sum[x] += the sum over i of taps[i] * row[x + i]
void add_correlation(const float* row, std::span<const float> taps, std::span<float> sum);

// out[i] = values[i] * scale, rounded and kept within 0 to 255.
void round_to_bytes(const float* values, float scale, std::span<std::uint8_t> out);

// out[i] = levels[i] * scales[i] + shifts[i]
void scale_and_shift(std::span<const std::uint8_t> levels, const float* scales, const float* shifts,
                     float* out);

// out[i] = a[i] - b[i], modulo 256.
void subtract_bytes(const std::uint8_t* a, const std::uint8_t* b, std::span<std::uint8_t> out);

// out[i] = exp(values[i] + shift), where no sum is above 0.
void exponentiate(std::span<const float> values, float shift, float* out);

// From RGBA to RGB. Returns the least alpha.
std::uint8_t drop_alpha(const std::uint8_t* rgba, std::span<std::uint8_t> rgb);

// From IEEE half precision, at any alignment.
void widen_fp16(const char* bytes, std::span<float> out);

struct ValueRange {
  float least;
  float most;
};
ValueRange find_range(std::span<const float> values);  // There is at least one.

}  // namespace fovea
