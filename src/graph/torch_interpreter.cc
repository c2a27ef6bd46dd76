#include "graph/torch_interpreter.h"

#include <ATen/ops/adaptive_avg_pool2d.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/hardsigmoid.h>
#include <ATen/ops/hardswish.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/upsample_bilinear2d.h>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace fovea {
namespace {

// Folding the batch norm on every call costs a pass over the weights, and saves two over the maps.
at::Tensor convolve(const Node& node, const TorchWeights& weights, const at::Tensor& x) {
  at::Tensor kernel = weights.at(node.name + ".weight");
  at::Tensor bias = node.bias ? weights.at(node.name + ".bias") : kernel.new_zeros(node.channels);
  if (!node.norm.empty()) {
    const at::Tensor variance = weights.at(node.norm + ".running_var");
    const at::Tensor scale =
        weights.at(node.norm + ".weight").mul(variance.add(kBatchNormEpsilon).rsqrt());
    kernel = kernel.mul(scale.view({-1, 1, 1, 1}));
    bias = bias.sub(weights.at(node.norm + ".running_mean"))
               .mul(scale)
               .add(weights.at(node.norm + ".bias"));
  }
  // On a CPU, the bf16 gradient of a strided or wide depthwise conv takes several times as long as
  // the fp32 one, and would be half of a MobileNet's step.
  const bool slow_in_bf16 = x.is_cpu() && node.groups > 1 &&
                            (node.window.stride > 1 || node.window.kernel > 3) &&
                            (x.requires_grad() || kernel.requires_grad());
  const at::ScalarType type = slow_in_bf16 ? at::kFloat : x.scalar_type();
  return at::conv2d(x.to(type), kernel.to(type), bias.to(type), node.window.stride,
                    node.window.padding, 1, node.groups)
      .to(x.scalar_type());
}

at::Tensor activate(Activation activation, const at::Tensor& x) {
  switch (activation) {
    case Activation::hard_swish:
      return at::hardswish(x);
    case Activation::hard_sigmoid:
      return at::hardsigmoid(x);
    case Activation::relu:
      break;
  }
  return x.relu();
}

// A batch shares one draw, so that its pictures can be compared with each other.
at::Tensor drop_channels(const at::Tensor& x, float rate, Random& random) {
  Tensor kept{{1, x.size(1), 1, 1}, {}};
  kept.values.resize(element_count(kept.shape));
  for (float& scale : kept.values) scale = random.uniform() < rate ? 0 : 1 / (1 - rate);
  return x.mul(to_torch(kept).to(x.options()));
}

at::Tensor compute(const Node& node, const TorchWeights& weights,
                   const std::vector<at::Tensor>& maps, Random* dropout) {
  const at::Tensor& x = maps[node.inputs.front()];
  const at::Tensor& other = maps[node.inputs.back()];
  switch (node.op) {
    case Op::conv:
      return convolve(node, weights, x);
    case Op::activation:
      return activate(node.activation, x);
    case Op::max_pool:
      return at::max_pool2d(x, node.window.kernel, node.window.stride, node.window.padding);
    case Op::add:
      return x.add(other);
    case Op::global_mean:
      return at::adaptive_avg_pool2d(x, {1, 1});
    case Op::gate:
      return x.mul(other);
    case Op::resize_like:
      return at::upsample_bilinear2d(x, {other.size(2), other.size(3)}, /*align_corners=*/false);
    case Op::dropout:
      return dropout != nullptr ? drop_channels(x, node.rate, *dropout) : x;
    case Op::input:
      break;
  }
  return x;
}

}  // namespace

at::Tensor to_torch(const Tensor& tensor) {
  at::Tensor out = at::empty(tensor.shape, at::kFloat);
  std::ranges::copy(tensor.values, out.data_ptr<float>());
  return out;
}

Tensor from_torch(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  const auto* values = plain.const_data_ptr<float>();
  return {plain.sizes().vec(), {values, values + plain.numel()}};
}

TorchWeights to_torch(const Weights& weights) {
  TorchWeights out;
  for (const auto& [name, tensor] : weights) out[name] = to_torch(tensor);
  return out;
}

Weights from_torch(const TorchWeights& weights) {
  Weights out;
  for (const auto& [name, tensor] : weights) out[name] = from_torch(tensor);
  return out;
}

at::Tensor run_in_torch(const Graph& graph, const TorchWeights& weights, const at::Tensor& batch,
                        Random* dropout) {
  const std::vector<Node>& nodes = graph.nodes();
  std::vector<int> readers(nodes.size());
  for (const Node& node : nodes) {
    for (const NodeId input : node.inputs) ++readers[input];
  }
  std::vector<at::Tensor> maps = {batch.contiguous(at::MemoryFormat::ChannelsLast)};
  for (std::size_t id = 1; id < nodes.size(); ++id) {
    maps.push_back(compute(nodes[id], weights, maps, dropout));
    // Freeing a map at once lets the next one reuse memory that is still in the cache.
    for (const NodeId input : nodes[id].inputs) {
      if (--readers[input] == 0) maps[input].reset();
    }
  }
  return maps.back().to(at::kFloat);
}

}  // namespace fovea
