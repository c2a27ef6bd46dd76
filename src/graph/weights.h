// A graph's weights: making them, and checking those of a file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace fovea {

// Seeded: kernels are drawn with variance 1 / fan-in (LeCun et al. 1998), and norms do nothing.
Weights initial_weights(const Graph& graph, std::uint64_t seed);

// The taps, row by row, with which a transposed conv of one channel upsamples bilinearly.
std::vector<float> bilinear_kernel(Window window);

// Throws Error, with the cause alone, if the tensor is missing, of another shape or not finite.
const Tensor& find_weight(const Weights& weights, const std::string& name, const Shape& shape);

}  // namespace fovea
