// The CPU backend's own vector loops, compiled by Highway for each instruction set.
#pragma once

#include <cstdint>
#include <span>

namespace fovea::cpu {

struct FilterQuantisation {
  float scale;       // The real value of one step.
  float mean_error;  // What rounding adds to the filter's mean result.
};

// Folds its inputs' scales into a filter, and rounds it to whole numbers up to `limit`.
// `input_means` are in steps of those scales.
FilterQuantisation quantise_filter(std::span<float> filter, const float* input_scales,
                                   const float* input_means, float limit);

// Adds each pixel of a channels-last map to `sums`, which has a place for each channel.
void sum_channels(std::span<const std::int8_t> map, std::span<std::int32_t> sums);
void sum_channels(std::span<const std::uint8_t> map, std::span<std::int32_t> sums);

}  // namespace fovea::cpu
