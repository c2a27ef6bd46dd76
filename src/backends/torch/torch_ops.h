// Graphs on LibTorch's tensors, with gradients: what training runs.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/random.h"
#include "graph/calibration.h"
#include "graph/graph.h"
#include "imgproc/tensor.h"

namespace fovea {

using TorchWeights = std::map<std::string, at::Tensor>;

// These copy.
at::Tensor to_torch(const Tensor& tensor);
Tensor from_torch(const at::Tensor& tensor);
TorchWeights to_torch(const Weights& weights, at::Device device = at::kCPU);
Weights from_torch(const TorchWeights& weights);

// Does not wait for the device, which may then work while the next operators are queued.
at::Tensor to_device(const at::Tensor& tensor, at::Device device);

struct TrainingMode {
  Random* dropout = nullptr;  // Without it, dropout does nothing.
  // A batch norm whose scale learns then uses the batch's statistics, and updates its running ones.
  bool batch_statistics = false;
};

// Each is a batch: [pictures, channels, height, width].
using TorchMaps = std::map<NodeId, at::Tensor>;

// The `wanted` maps, from those that are `known` and in their type. Only what they need is
// computed. Gradients are recorded as LibTorch's mode and the weights ask.
std::vector<at::Tensor> compute_in_torch(const Graph& graph, const TorchWeights& weights,
                                         TorchMaps known, const std::vector<NodeId>& wanted,
                                         const TrainingMode& mode = {});

// The statistics of `maps` over `count` batches.
Calibration calibrate_in_torch(const Graph& graph, const TorchWeights& weights,
                               const std::vector<NodeId>& maps, int count,
                               const std::function<at::Tensor(int)>& batch);

// From the input to one output, which is fp32.
at::Tensor run_in_torch(const Graph& graph, const TorchWeights& weights, const at::Tensor& batch,
                        const TrainingMode& mode = {}, const std::string& output = Graph::kLogits);

}  // namespace fovea
