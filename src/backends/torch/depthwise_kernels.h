// A depthwise conv and its gradients, on channels-last maps of fp32 or bf16.
#pragma once

#include <cstdint>

#include "fovea/geometry.h"

namespace fovea {

// The kernel's side is 3 or 5, and the padding is half of it. Weights are [taps, channels].
struct DepthwiseJob {
  std::int64_t pictures;
  std::int64_t channels;
  Size input;
  Size output;
  int kernel;
  int stride;
  bool is_bf16;
  // The channels to compute.
  std::int64_t first = 0;
  std::int64_t end = 0;
};

void depthwise_forward(const DepthwiseJob& job, const void* input, const float* weights,
                       const float* bias, void* output);

struct DepthwiseGradients {
  void* input;  // Null if it is not wanted.
  float* weights;
  float* bias;
};

// It adds to those of the weights and the bias.
void depthwise_backward(const DepthwiseJob& job, const void* input, const float* weights,
                        const void* output_gradient, const DepthwiseGradients& gradients);

}  // namespace fovea
