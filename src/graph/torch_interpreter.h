#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>

#include "core/random.h"
#include "graph/graph.h"
#include "graph/tensor.h"

namespace fovea {

using TorchWeights = std::map<std::string, at::Tensor>;

// These copy.
at::Tensor to_torch(const Tensor& tensor);
Tensor from_torch(const at::Tensor& tensor);
TorchWeights to_torch(const Weights& weights);
Weights from_torch(const TorchWeights& weights);

// Runs a graph on a batch [pictures, channels, height, width], and records gradients as LibTorch's
// mode and the weights ask. The arithmetic is in the batch's type, and the result is fp32. Dropout
// acts only if there is a `dropout` to draw from.
at::Tensor run_in_torch(const Graph& graph, const TorchWeights& weights, const at::Tensor& batch,
                        Random* dropout = nullptr);

}  // namespace fovea
