#pragma once

#include <ATen/core/Tensor.h>

#include <map>
#include <string>
#include <vector>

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
// mode and the weights ask. The arithmetic is in the batch's type, and the result is fp32.
at::Tensor run_in_torch(const Graph& graph, const TorchWeights& weights, const at::Tensor& batch);

struct TrainingMode {
  Random* dropout = nullptr;  // Without it, dropout does nothing.
  // A batch norm whose scale learns then uses the batch's statistics, and updates its running ones.
  bool batch_statistics = false;
  std::vector<NodeId> branches = {};
};

// The same in training. It gives the output, and then each of the branches.
std::vector<at::Tensor> train_in_torch(const Graph& graph, const TorchWeights& weights,
                                       const at::Tensor& batch, const TrainingMode& mode);

}  // namespace fovea
