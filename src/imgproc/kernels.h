// The vector loops over rows of pixels, compiled by Highway for each instruction set.
#pragma once

#include <cstdint>
#include <span>

#include "imgproc/resample.h"

namespace fovea {

// Two rows and their weights, which is all that a linear enlargement mixes.
template <typename T>
struct RowPair {
  const T* a;
  float a_weight;
  const T* b;
  float b_weight;
};

// Sets `sum` to the weighted rows, or with `accumulate` adds them to it.
void mix_row_pair(const RowPair<float>& rows, bool accumulate, std::span<float> sum);
void mix_row_pair(const RowPair<std::uint8_t>& rows, bool accumulate, std::span<float> sum);

// Filters a row of three channels. Both rows must hold one float past their last pixel.
void filter_rgb_row(const float* row, const AxisFilter& across, float* out);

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
