#include "backends/torch/torch_backend.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/adaptive_avg_pool2d.h>
#include <ATen/ops/batch_norm.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/conv_transpose2d.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/hardsigmoid.h>
#include <ATen/ops/hardswish.h>
#include <ATen/ops/layer_norm.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/max_pool2d_with_indices.h>
#include <ATen/ops/max_unpool2d.h>
#include <ATen/ops/pixel_shuffle.h>
#include <ATen/ops/scaled_dot_product_attention.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/upsample_bicubic2d.h>
#include <ATen/ops/upsample_bilinear2d.h>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "graph/low_rank.h"

namespace fovea {
namespace {

at::Tensor find_tensor(const TorchWeights& weights, const std::string& name) {
  const auto found = weights.find(name);
  return found == weights.end() ? at::Tensor() : found->second;
}

// As a conv, a large fully connected layer would have its weights cast and packed in every step,
// which takes longer than its arithmetic.
bool is_large_dense_layer(const Node& node, const at::Tensor& x, const at::Tensor& kernel) {
  return kernel.numel() > 100'000 && node.window.padding == 0 &&
         x.sizes().slice(1) == kernel.sizes().slice(1);
}

// A conv or deconv with the window of `node`. `bias` may be undefined.
at::Tensor apply_kernel(const Node& node, const at::Tensor& x, const at::Tensor& kernel,
                        const at::Tensor& bias = {}) {
  if (node.op == Op::deconv) {
    // oneDNN has only a scalar loop for the gradient of a deconv's own bias.
    const at::Tensor out = at::conv_transpose2d(x, kernel.to(x.scalar_type()), {},
                                                node.window.stride, node.window.padding);
    return bias.defined() ? out.add_(bias.to(x.scalar_type()).view({-1, 1, 1})) : out;
  }
  if (is_large_dense_layer(node, x, kernel)) {
    const at::Tensor out = at::linear(x.flatten(1).to(at::kFloat), kernel.flatten(1), bias);
    return out.view({-1, kernel.size(0), 1, 1}).to(x.scalar_type());
  }
  // On a CPU, the bf16 gradient of a strided or wide depthwise conv takes several times as long as
  // the fp32 one, and would be half of a MobileNet's step.
  const bool slow_in_bf16 = x.is_cpu() && node.groups > 1 &&
                            (node.window.stride > 1 || node.window.kernel > 3) &&
                            (x.requires_grad() || kernel.requires_grad());
  const at::ScalarType type = slow_in_bf16 ? at::kFloat : x.scalar_type();
  return at::conv2d(x.to(type), kernel.to(type), bias.defined() ? bias.to(type) : bias,
                    node.window.stride, node.window.padding, node.window.dilation, node.groups)
      .to(x.scalar_type());
}

// What a layer does to each channel after its kernel. Either part may be undefined.
struct Affine {
  at::Tensor gain;
  at::Tensor bias;

  [[nodiscard]] at::Tensor scale(const at::Tensor& kernel) const {
    return gain.defined() ? kernel.mul(gain.view({-1, 1, 1, 1})) : kernel;
  }
};

// Folding the batch norm on every call costs a pass over the weights, and saves two over the maps.
Affine fold_affine(const Node& node, const TorchWeights& weights) {
  Affine affine{.gain = {}, .bias = node.bias ? weights.at(node.name + ".bias") : at::Tensor()};
  if (!node.norm.empty()) {
    const at::Tensor& mean = weights.at(node.norm + ".running_mean");
    const at::Tensor& variance = weights.at(node.norm + ".running_var");
    affine.gain = weights.at(node.norm + ".weight").mul(variance.add(kBatchNormEpsilon).rsqrt());
    const at::Tensor centred = node.bias ? affine.bias.sub(mean) : mean.neg();
    affine.bias = centred.mul(affine.gain).add(weights.at(node.norm + ".bias"));
  }
  if (!node.scale.empty()) {
    const at::Tensor& scale = weights.at(node.scale);
    affine.gain = affine.gain.defined() ? affine.gain.mul(scale) : scale;
    if (affine.bias.defined()) affine.bias = affine.bias.mul(scale);
  }
  return affine;
}

// Low-rank factors run one after another, which is far less arithmetic than their product.
at::Tensor convolve(const Node& node, const TorchWeights& weights, const at::Tensor& x) {
  const Affine affine = fold_affine(node, weights);
  const FactorNames names(node.name);
  const at::Tensor base = find_tensor(weights, node.name + ".weight");
  const at::Tensor core = find_tensor(weights, names.core);
  if (!core.defined()) return apply_kernel(node, x, affine.scale(base), affine.bias);

  const Node pointwise{.op = Op::conv};
  const at::Tensor in = find_tensor(weights, names.in);
  const at::Tensor out = find_tensor(weights, names.out);
  const at::Tensor reduced = in.defined() ? apply_kernel(pointwise, x, in) : x;
  const at::Tensor y = out.defined() ? apply_kernel(pointwise, apply_kernel(node, reduced, core),
                                                    affine.scale(out), affine.bias)
                                     : apply_kernel(node, reduced, affine.scale(core), affine.bias);
  return base.defined() ? y.add(apply_kernel(node, x, affine.scale(base))) : y;
}

at::Tensor convolve_with_batch_statistics(Node node, const TorchWeights& weights,
                                          const at::Tensor& x) {
  const std::string norm = std::exchange(node.norm, "");
  return at::batch_norm(convolve(node, weights, x), weights.at(norm + ".weight"),
                        weights.at(norm + ".bias"), weights.at(norm + ".running_mean"),
                        weights.at(norm + ".running_var"), /*training=*/true, /*momentum=*/0.1,
                        kBatchNormEpsilon, /*cudnn_enabled=*/true);
}

at::Tensor unpool(const at::Tensor& x, const at::Tensor& source, int side) {
  const at::Tensor places = std::get<1>(at::max_pool2d_with_indices(source.detach(), side));
  return at::max_unpool2d(x, places, {source.size(2), source.size(3)});
}

at::Tensor activate(Activation activation, const at::Tensor& x) {
  switch (activation) {
    case Activation::hard_swish:
      return at::hardswish(x);
    case Activation::hard_sigmoid:
      return at::hardsigmoid(x);
    case Activation::gelu:
      return at::gelu(x);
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

at::Tensor drop_values(const at::Tensor& x, float rate, Random& random) {
  const at::Tensor kept =
      at::empty(x.sizes(), at::TensorOptions(at::kFloat), x.suggest_memory_format())
          .bernoulli_(1 - rate, at::detail::createCPUGenerator(random.bits()));
  return x.mul(kept.div_(1 - rate).to(x.options()));
}

// The sum over neighbouring channels is a 1x1 conv with a band matrix, which takes one pass.
at::Tensor normalise_responses(const at::Tensor& x) {
  constexpr int kSpan = ResponseNorm::kChannels;
  static_assert(ResponseNorm::kBeta == 0.75F, "Two roots are much quicker than a power.");
  const std::int64_t channels = x.size(1);
  const at::Tensor band = x.new_full({channels, channels}, ResponseNorm::kAlpha / kSpan)
                              .tril(kSpan / 2)
                              .triu(-kSpan / 2);
  const at::Tensor root =
      at::conv2d(x.mul(x), band.view({channels, channels, 1, 1}), x.new_ones({channels})).rsqrt();
  return x.mul(root).mul(root.sqrt());
}

// Between a map and [pictures, cells, channels].
at::Tensor listed(const at::Tensor& map) { return map.permute({0, 2, 3, 1}).flatten(1, 2); }

at::Tensor unlisted(const at::Tensor& list, std::int64_t height) {
  return list.contiguous().unflatten(1, {height, -1}).permute({0, 3, 1, 2});
}

at::Tensor tokens(const Node& node, const TorchWeights& weights, const at::Tensor& x) {
  const at::Tensor& stored = weights.at(node.name + ".position_embeddings");
  const at::Tensor places = at::upsample_bicubic2d(unlisted(stored.slice(1, 1), node.side),
                                                   {x.size(2), x.size(3)}, /*align_corners=*/false);
  const at::Tensor first = weights.at(node.name + ".cls_token").add(stored.slice(1, 0, 1));
  const at::Tensor all = at::cat({first.expand({x.size(0), -1, -1}), listed(x.add(places))}, 1);
  return unlisted(all.to(x.scalar_type()), 1);
}

at::Tensor normalise_cells(const Node& node, const TorchWeights& weights, const at::Tensor& x) {
  const auto own = [&](const char* part) {
    return weights.at(node.name + part).to(x.scalar_type());
  };
  return unlisted(
      at::layer_norm(listed(x), {node.channels}, own(".weight"), own(".bias"), kLayerNormEpsilon),
      x.size(2));
}

at::Tensor attend(const std::vector<at::Tensor>& inputs, int heads) {
  const auto split = [&](int i) {
    return listed(inputs[i]).unflatten(2, {heads, -1}).transpose(1, 2);
  };
  const at::Tensor mixed = at::scaled_dot_product_attention(split(0), split(1), split(2));
  return unlisted(mixed.transpose(1, 2).flatten(2), inputs[0].size(2));
}

at::Tensor compute(const Node& node, const TorchWeights& weights,
                   const std::vector<at::Tensor>& inputs, const TrainingMode& mode) {
  const at::Tensor& x = inputs.front();
  const at::Tensor& other = inputs.back();
  switch (node.op) {
    case Op::conv:
    case Op::deconv:
      if (mode.batch_statistics && !node.norm.empty() &&
          weights.at(node.norm + ".weight").requires_grad()) {
        return convolve_with_batch_statistics(node, weights, x);
      }
      return convolve(node, weights, x);
    case Op::unpool:
      return unpool(x, other, node.window.kernel);
    case Op::concat:
      return at::cat(inputs, 1);
    case Op::mean:
      return at::stack(inputs).mean(0);
    case Op::activation:
      return activate(node.activation, x);
    case Op::max_pool:
      return at::max_pool2d(x, node.window.kernel, node.window.stride, node.window.padding,
                            node.window.dilation, node.window.ceil);
    case Op::response_norm:
      return normalise_responses(x);
    case Op::maxout:
      return x.narrow(1, 0, node.channels).maximum(x.narrow(1, node.channels, node.channels));
    case Op::unflatten:
      return at::pixel_shuffle(x, node.side);
    case Op::crop:
      return x.narrow(2, 0, node.side)
          .narrow(3, node.left, node.side)
          .contiguous(at::MemoryFormat::ChannelsLast);
    case Op::add:
      return x.add(other);
    case Op::global_mean:
      return at::adaptive_avg_pool2d(x, {1, 1});
    case Op::gate:
      return x.mul(other);
    case Op::resize_like:
      return at::upsample_bilinear2d(x, {other.size(2), other.size(3)}, /*align_corners=*/false);
    case Op::shrink: {
      const Size size = node.shrunk({static_cast<int>(x.size(3)), static_cast<int>(x.size(2))});
      return at::upsample_bilinear2d(x, {size.height, size.width}, /*align_corners=*/false);
    }
    case Op::tokens:
      return tokens(node, weights, x);
    case Op::cells:
      return unlisted(listed(x).slice(1, 1), other.size(2));
    case Op::layer_norm:
      return normalise_cells(node, weights, x);
    case Op::attention:
      return attend(inputs, node.groups);
    case Op::dropout:
      if (mode.dropout == nullptr) return x;
      return (node.each_value ? drop_values : drop_channels)(x, node.rate, *mode.dropout);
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
                        const TrainingMode& mode) {
  return compute_in_torch(graph, weights, {{Graph::kInput, batch}}, {graph.output()}, mode)
      .front()
      .to(at::kFloat);
}

Calibration calibrate_in_torch(const Graph& graph, const TorchWeights& weights,
                               const std::vector<NodeId>& maps, int count,
                               const std::function<at::Tensor(int)>& batch) {
  TorchMaps peaks;
  TorchMaps sums;
  for (int i = 0; i < count; ++i) {
    const std::vector<at::Tensor> seen =
        compute_in_torch(graph, weights, {{Graph::kInput, batch(i)}}, maps);
    for (std::size_t map = 0; map < maps.size(); ++map) {
      const at::Tensor values = seen[map].to(at::kFloat);
      const at::Tensor peak = values.abs().amax({0, 2, 3});
      const at::Tensor mean = values.mean({0, 2, 3});
      peaks[maps[map]] = i == 0 ? peak : peak.maximum(peaks[maps[map]]);
      sums[maps[map]] = i == 0 ? mean : mean.add(sums[maps[map]]);
    }
  }
  Calibration calibration;
  for (const auto& [map, peak] : peaks)
    calibration[map] = {from_torch(peak).values, from_torch(sums[map].div(count)).values};
  return calibration;
}

std::vector<at::Tensor> compute_in_torch(const Graph& graph, const TorchWeights& weights,
                                         TorchMaps known, const std::vector<NodeId>& wanted,
                                         const TrainingMode& mode) {
  const std::vector<Node>& nodes = graph.nodes();
  std::vector<int> readers(nodes.size());
  for (const NodeId id : wanted) ++readers[id];
  for (NodeId id = graph.output(); id > 0; --id) {
    if (readers[id] == 0 || known.contains(id)) continue;
    for (const NodeId input : nodes[id].inputs) ++readers[input];
  }
  for (auto& [id, map] : known) map = map.contiguous(at::MemoryFormat::ChannelsLast);
  for (NodeId id = 1; id <= graph.output(); ++id) {
    if (readers[id] == 0 || known.contains(id)) continue;
    std::vector<at::Tensor> inputs;
    for (const NodeId input : nodes[id].inputs) {
      inputs.push_back(known.at(input));
      // Freeing a map at once lets the next one reuse memory that is still in the cache.
      if (--readers[input] == 0) known.erase(input);
    }
    known[id] = compute(nodes[id], weights, inputs, mode);
  }
  std::vector<at::Tensor> results;
  results.reserve(wanted.size());
  for (const NodeId id : wanted) results.push_back(known.at(id));
  return results;
}

}  // namespace fovea
