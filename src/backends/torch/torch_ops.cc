#include "backends/torch/torch_ops.h"

#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/adaptive_avg_pool2d.h>
#include <ATen/ops/arange.h>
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

#include "backends/torch/depthwise.h"
#include "base/overloaded.h"
#include "graph/constant_folding.h"
#include "graph/low_rank.h"

namespace fovea {
namespace {

at::Tensor find_tensor(const TorchWeights& weights, const std::string& name) {
  const auto found = weights.find(name);
  return found == weights.end() ? at::Tensor() : found->second;
}

Size map_size(const at::Tensor& x) {
  return {static_cast<int>(x.size(3)), static_cast<int>(x.size(2))};
}

// As a conv, a large fully connected layer would have its weights cast and packed in every step,
// which takes longer than its arithmetic.
bool is_large_dense_layer(const op::Conv& conv, const at::Tensor& x, const at::Tensor& kernel) {
  return kernel.numel() > 100'000 && conv.window.padding == 0 &&
         x.sizes().slice(1) == kernel.sizes().slice(1);
}

// `bias` may be undefined.
at::Tensor apply_kernel(const op::Conv& conv, const at::Tensor& x, const at::Tensor& kernel,
                        const at::Tensor& bias = {}) {
  if (conv.transposed) {
    // oneDNN has only a scalar loop for the gradient of a transposed conv's own bias.
    const at::Tensor out = at::conv_transpose2d(x, kernel.to(x.scalar_type()), {},
                                                conv.window.stride, conv.window.padding);
    return bias.defined() ? out.add_(bias.to(x.scalar_type()).view({-1, 1, 1})) : out;
  }
  if (is_large_dense_layer(conv, x, kernel)) {
    const at::Tensor out = at::linear(x.flatten(1).to(at::kFloat), kernel.flatten(1), bias);
    return out.view({-1, kernel.size(0), 1, 1}).to(x.scalar_type());
  }
  // Without gradients, LibTorch's own is the reference for the other backends.
  if ((x.requires_grad() || kernel.requires_grad()) && has_own_depthwise(conv, x, kernel))
    return own_depthwise(x, kernel, bias, conv.window.stride);
  const at::ScalarType type = x.scalar_type();
  const at::Tensor typed_bias = bias.defined() ? bias.to(type) : bias;
  // cuBLAS adds the bias in the same pass, and has no plan to make for each size.
  if (x.is_cuda() && conv.window.kernel == 1 && conv.window.stride == 1 &&
      conv.window.padding == 0 && conv.groups == 1) {
    return at::linear(x.permute({0, 2, 3, 1}), kernel.flatten(1).to(type), typed_bias)
        .permute({0, 3, 1, 2});
  }
  return at::conv2d(x, kernel.to(type), typed_bias, conv.window.stride, conv.window.padding,
                    conv.window.dilation, conv.groups);
}

// What a layer does to each channel after its kernel. Either part may be undefined.
struct ChannelAffine {
  at::Tensor gain;
  at::Tensor bias;

  [[nodiscard]] at::Tensor scale(const at::Tensor& kernel) const {
    return gain.defined() ? kernel.mul(gain.view({-1, 1, 1, 1})) : kernel;
  }
};

// Folding the batch norm on every call costs a pass over the weights, and saves two over the maps.
ChannelAffine fold_affine(const std::string& name, const op::Conv& conv,
                          const TorchWeights& weights) {
  ChannelAffine affine{.gain = {}, .bias = conv.bias ? weights.at(name + ".bias") : at::Tensor()};
  if (!conv.norm.empty()) {
    const at::Tensor& mean = weights.at(conv.norm + ".running_mean");
    const at::Tensor& variance = weights.at(conv.norm + ".running_var");
    affine.gain = weights.at(conv.norm + ".weight").mul(variance.add(kBatchNormEpsilon).rsqrt());
    const at::Tensor centred = conv.bias ? affine.bias.sub(mean) : mean.neg();
    affine.bias = centred.mul(affine.gain).add(weights.at(conv.norm + ".bias"));
  }
  if (!conv.layer_scale.empty()) {
    const at::Tensor& scale = weights.at(conv.layer_scale);
    affine.gain = affine.gain.defined() ? affine.gain.mul(scale) : scale;
    if (affine.bias.defined()) affine.bias = affine.bias.mul(scale);
  }
  return affine;
}

// Low-rank factors run one after another, which is far less arithmetic than their product.
at::Tensor convolve(const std::string& name, const op::Conv& conv, const TorchWeights& weights,
                    const at::Tensor& x) {
  const ChannelAffine affine = fold_affine(name, conv, weights);
  const FactorNames names(name);
  const at::Tensor base = find_tensor(weights, name + ".weight");
  const at::Tensor core = find_tensor(weights, names.core);
  if (!core.defined()) return apply_kernel(conv, x, affine.scale(base), affine.bias);

  const op::Conv pointwise;
  const at::Tensor in = find_tensor(weights, names.in);
  const at::Tensor out = find_tensor(weights, names.out);
  const at::Tensor reduced = in.defined() ? apply_kernel(pointwise, x, in) : x;
  const at::Tensor y = out.defined() ? apply_kernel(pointwise, apply_kernel(conv, reduced, core),
                                                    affine.scale(out), affine.bias)
                                     : apply_kernel(conv, reduced, affine.scale(core), affine.bias);
  return base.defined() ? y.add(apply_kernel(conv, x, affine.scale(base))) : y;
}

at::Tensor convolve_with_batch_statistics(const std::string& name, op::Conv conv,
                                          const TorchWeights& weights, const at::Tensor& x) {
  const std::string norm = std::exchange(conv.norm, "");
  return at::batch_norm(convolve(name, conv, weights, x), weights.at(norm + ".weight"),
                        weights.at(norm + ".bias"), weights.at(norm + ".running_mean"),
                        weights.at(norm + ".running_var"), /*training=*/true, /*momentum=*/0.1,
                        kBatchNormEpsilon, /*cudnn_enabled=*/true);
}

// A batch shares one draw, so that its pictures can be compared with each other.
at::Tensor drop_channels(const at::Tensor& x, float rate, Random& random) {
  Tensor mask{{1, x.size(1), 1, 1}, {}};
  mask.values.resize(element_count(mask.shape));
  for (float& scale : mask.values) scale = random.uniform() < rate ? 0 : 1 / (1 - rate);
  return x.mul(to_device(to_torch(mask), x.device()).to(x.scalar_type()));
}

at::Tensor drop_values(const at::Tensor& x, float rate, Random& random) {
  const at::Tensor mask =
      at::empty(x.sizes(), at::TensorOptions(at::kFloat), x.suggest_memory_format())
          .bernoulli_(1 - rate, at::detail::createCPUGenerator(random.bits()));
  return x.mul(mask.div_(1 - rate).to(x.options()));
}

// Between a map and a sequence, which is [pictures, cells, channels].
at::Tensor to_sequence(const at::Tensor& map) { return map.permute({0, 2, 3, 1}).flatten(1, 2); }

at::Tensor from_sequence(const at::Tensor& sequence, std::int64_t height) {
  return sequence.contiguous().unflatten(1, {height, -1}).permute({0, 3, 1, 2});
}

at::Tensor apply_filters(const at::Tensor& x, const AxisFilter& across, const AxisFilter& down) {
  const auto matrix = [&](const AxisFilter& filter, int inputs) {
    return to_device(to_torch(to_tensor(filter_matrix(filter, inputs))), x.device());
  };
  return matrix(down, map_size(x).height).matmul(x).matmul(matrix(across, map_size(x).width).t());
}

// By a sigma for each picture, which gets a gradient. The kernel is not truncated, so that a loss
// is smooth in it. The border is Border::renormalise.
at::Tensor learnable_blur(const at::Tensor& x, const at::Tensor& sigmas) {
  const auto matrices = [&](std::int64_t cells) {
    const at::Tensor place = at::arange(cells, sigmas.options());
    const at::Tensor distances = place.sub(place.unsqueeze(1)).div(sigmas.view({-1, 1, 1}));
    return distances.square().mul(-0.5).clamp_min(-30).softmax(2);
  };
  return matrices(x.size(2)).matmul(x.squeeze(1)).matmul(matrices(x.size(3)).mT()).unsqueeze(1);
}

at::Tensor postprocess(const op::Postprocess& step, const at::Tensor& x, const at::Tensor& weight) {
  const Size size = map_size(x);
  return std::visit(
      Overloaded{
          [&](op::LogOdds) { return x.narrow(1, 1, 1).sub(x.narrow(1, 0, 1)); },
          [&](op::MixBiases) {
            const at::Tensor biases =
                weight.dim() > 3
                    ? weight
                    : to_device(to_torch(stretch_centre_biases(from_torch(weight), size)),
                                x.device());
            const at::Tensor means = x.narrow(1, 1, biases.size(-3)).mean({2, 3}, /*keepdim=*/true);
            return x.narrow(1, 0, 1).add(means.mul(biases).sum(1, /*keepdim=*/true));
          },
          [&](op::GaussianBlur blur) {
            if (weight.dim() > 0) return learnable_blur(x, weight);
            const auto sigma = weight.item<double>();
            return apply_filters(x, blur.filter(size.width, sigma),
                                 blur.filter(size.height, sigma));
          },
          [&](op::Upsample upsample) {
            return apply_filters(x, upsample.filter(size.width), upsample.filter(size.height));
          },
          [&](op::Gain) { return x.mul(to_device(weight, x.device()).view({-1, 1, 1, 1})); },
          [&](op::AddCentreBias) {
            if (weight.dim() > 2) return x.add(weight.unsqueeze(1));
            const Map bias = stretch_centre_bias(to_map(from_torch(weight)), size);
            return x.add(to_device(to_torch(to_tensor(bias)), x.device()));
          },
          [&](op::Affine affine) { return x.mul(affine.scale).add(affine.shift); },
          [&](op::Sigmoid) { return x.sigmoid(); }, [&](op::Clip) { return x.clamp(0, 1); },
          [&](op::Step) { return x.gt(0).to(at::kFloat); },
          [&](op::SubtractMin) { return x.sub(x.amin({2, 3}, /*keepdim=*/true)); },
          [&](op::SpatialSoftmax) { return x.flatten(1).softmax(1).view_as(x); }},
      step);
}

// A visitor of one node's operator.
struct NodeEvaluator {
  const Node& node;
  const TorchWeights& weights;
  const std::vector<at::Tensor>& inputs;
  const TrainingMode& mode;
  const at::Tensor& x = inputs.front();
  const at::Tensor& other = inputs.back();

  at::Tensor operator()(op::Input /*op*/) const { return x; }

  at::Tensor operator()(const op::Conv& conv) const {
    const bool norm_learns =
        !conv.norm.empty() && weights.at(conv.norm + ".weight").requires_grad();
    if (mode.batch_statistics && norm_learns)
      return convolve_with_batch_statistics(node.name, conv, weights, x);
    return convolve(node.name, conv, weights, x);
  }

  at::Tensor operator()(op::Activate activate) const {
    switch (activate.function) {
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

  at::Tensor operator()(op::MaxPool pool) const {
    const auto [kernel, stride, padding, dilation, ceil] = pool.window;
    return at::max_pool2d(x, kernel, stride, padding, dilation, ceil);
  }

  at::Tensor operator()(op::MaxUnpool unpool) const {
    const at::Tensor indices =
        std::get<1>(at::max_pool2d_with_indices(other.detach(), unpool.kernel));
    return at::max_unpool2d(x, indices, {other.size(2), other.size(3)});
  }

  at::Tensor operator()(op::GlobalAveragePool /*op*/) const {
    return at::adaptive_avg_pool2d(x, {1, 1});
  }
  at::Tensor operator()(op::Add /*op*/) const { return x.add(other); }
  at::Tensor operator()(op::Mean /*op*/) const { return at::stack(inputs).mean(0); }
  at::Tensor operator()(op::Concat /*op*/) const { return at::cat(inputs, 1); }
  at::Tensor operator()(op::Gate /*op*/) const { return x.mul(other); }
  at::Tensor operator()(op::ResizeLike /*op*/) const { return resize(map_size(other)); }
  at::Tensor operator()(op::Downsample downsample) const {
    return resize(downsample.output_size(map_size(x)));
  }

  at::Tensor operator()(op::Dropout dropout) const {
    if (mode.dropout == nullptr) return x;
    if (dropout.elementwise) return drop_values(x, dropout.rate, *mode.dropout);
    return drop_channels(x, dropout.rate, *mode.dropout);
  }

  // The sum over neighbouring channels is a 1x1 conv with a band matrix, which takes one pass.
  at::Tensor operator()(op::LocalResponseNorm /*op*/) const {
    using Norm = op::LocalResponseNorm;
    static_assert(Norm::kBeta == 0.75F, "Two roots are much quicker than a power.");
    const std::int64_t channels = x.size(1);
    const at::Tensor band = x.new_full({channels, channels}, Norm::kAlpha / Norm::kChannels)
                                .tril(Norm::kChannels / 2)
                                .triu(-Norm::kChannels / 2);
    const at::Tensor root =
        at::conv2d(x.mul(x), band.view({channels, channels, 1, 1}), x.new_ones({channels})).rsqrt();
    return x.mul(root).mul(root.sqrt());
  }

  at::Tensor operator()(op::Maxout /*op*/) const {
    return x.narrow(1, 0, node.channels).maximum(x.narrow(1, node.channels, node.channels));
  }

  at::Tensor operator()(op::DepthToSpace shuffle) const {
    return at::pixel_shuffle(x, shuffle.block);
  }

  at::Tensor operator()(op::Crop crop) const {
    return x.narrow(2, 0, crop.side)
        .narrow(3, crop.left, crop.side)
        .contiguous(at::MemoryFormat::ChannelsLast);
  }

  at::Tensor operator()(op::ToTokens tokens) const {
    const at::Tensor& stored = weights.at(node.name + ".position_embeddings");
    const at::Tensor positions =
        at::upsample_bicubic2d(from_sequence(stored.slice(1, 1), tokens.embedded_side),
                               {x.size(2), x.size(3)}, /*align_corners=*/false);
    const at::Tensor class_token = weights.at(node.name + ".cls_token").add(stored.slice(1, 0, 1));
    const at::Tensor all =
        at::cat({class_token.expand({x.size(0), -1, -1}), to_sequence(x.add(positions))}, 1);
    return from_sequence(all.to(x.scalar_type()), 1);
  }

  at::Tensor operator()(op::FromTokens /*op*/) const {
    return from_sequence(to_sequence(x).slice(1, 1), other.size(2));
  }

  at::Tensor operator()(op::LayerNorm /*op*/) const {
    const auto own = [&](const char* part) {
      return weights.at(node.name + part).to(x.scalar_type());
    };
    return from_sequence(at::layer_norm(to_sequence(x), {node.channels}, own(".weight"),
                                        own(".bias"), kLayerNormEpsilon),
                         x.size(2));
  }

  at::Tensor operator()(op::Attention attention) const {
    const auto split = [&](int i) {
      return to_sequence(inputs[i]).unflatten(2, {attention.heads, -1}).transpose(1, 2);
    };
    const at::Tensor mixed = at::scaled_dot_product_attention(split(0), split(1), split(2));
    return from_sequence(mixed.transpose(1, 2).flatten(2), x.size(2));
  }

  at::Tensor operator()(const op::Postprocess& step) const {
    return postprocess(step, x.to(at::kFloat), find_tensor(weights, node.name));
  }

  [[nodiscard]] at::Tensor resize(Size size) const {
    return at::upsample_bilinear2d(x, {size.height, size.width}, /*align_corners=*/false);
  }
};

}  // namespace

at::Tensor to_torch(const Tensor& tensor) {
  at::Tensor out = at::empty(tensor.shape, at::kFloat);
  std::ranges::copy(tensor.values, out.data_ptr<float>());
  return out;
}

at::Tensor to_device(const at::Tensor& tensor, at::Device device) {
  if (tensor.device() == device) return tensor;
  return tensor.pin_memory().to(device, /*non_blocking=*/true);
}

Tensor from_torch(const at::Tensor& tensor) {
  const at::Tensor plain = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  const auto* values = plain.const_data_ptr<float>();
  return {plain.sizes().vec(), {values, values + plain.numel()}};
}

TorchWeights to_torch(const Weights& weights, at::Device device) {
  TorchWeights out;
  for (const auto& [name, tensor] : weights) out[name] = to_torch(tensor).to(device);
  return out;
}

Weights from_torch(const TorchWeights& weights) {
  Weights out;
  for (const auto& [name, tensor] : weights) out[name] = from_torch(tensor);
  return out;
}

at::Tensor run_in_torch(const Graph& graph, const TorchWeights& weights, const at::Tensor& batch,
                        const TrainingMode& mode, const std::string& output) {
  return compute_in_torch(graph, weights, {{Graph::kInput, batch}}, {graph.output(output)}, mode)
      .front()
      .to(at::kFloat);
}

Calibration calibrate_in_torch(const Graph& graph, const TorchWeights& weights,
                               const std::vector<NodeId>& maps, int count,
                               const std::function<at::Tensor(int)>& batch) {
  TorchMaps abs_maxima;
  TorchMaps sums;
  for (int i = 0; i < count; ++i) {
    const std::vector<at::Tensor> results =
        compute_in_torch(graph, weights, {{Graph::kInput, batch(i)}}, maps);
    for (std::size_t map = 0; map < maps.size(); ++map) {
      const at::Tensor values = results[map].to(at::kFloat);
      const at::Tensor abs_max = values.abs().amax({0, 2, 3});
      const at::Tensor mean = values.mean({0, 2, 3});
      abs_maxima[maps[map]] = i == 0 ? abs_max : abs_max.maximum(abs_maxima[maps[map]]);
      sums[maps[map]] = i == 0 ? mean : mean.add(sums[maps[map]]);
    }
  }
  Calibration calibration;
  for (const auto& [map, abs_max] : abs_maxima)
    calibration[map] = {from_torch(abs_max).values, from_torch(sums[map].div(count)).values};
  return calibration;
}

std::vector<at::Tensor> compute_in_torch(const Graph& graph, const TorchWeights& weights,
                                         TorchMaps known, const std::vector<NodeId>& wanted,
                                         const TrainingMode& mode) {
  const std::vector<Node>& nodes = graph.nodes();
  std::vector<int> readers(nodes.size());
  for (const NodeId id : wanted) ++readers[id];
  for (NodeId id = graph.last(); id > 0; --id) {
    if (readers[id] == 0 || known.contains(id)) continue;
    for (const NodeId input : nodes[id].inputs) ++readers[input];
  }
  for (auto& [id, map] : known) map = map.contiguous(at::MemoryFormat::ChannelsLast);
  for (NodeId id = 1; id <= graph.last(); ++id) {
    if (readers[id] == 0 || known.contains(id)) continue;
    std::vector<at::Tensor> inputs;
    for (const NodeId input : nodes[id].inputs) {
      inputs.push_back(known.at(input));
      // Freeing a map at once lets the next one reuse memory that is still in the cache.
      if (--readers[input] == 0) known.erase(input);
    }
    // Nothing needs a conv's result for its gradient, so a ReLU may overwrite it.
    const Node& source = nodes[nodes[id].inputs.front()];
    if (nodes[id].is<op::Activate>() && nodes[id].as<op::Activate>().function == Activation::relu &&
        source.is<op::Conv>() && inputs.front().use_count() == 1 && !inputs.front().is_view()) {
      known[id] = inputs.front().relu_();
      continue;
    }
    known[id] = std::visit(NodeEvaluator{nodes[id], weights, inputs, mode}, nodes[id].op);
  }
  std::vector<at::Tensor> results;
  results.reserve(wanted.size());
  for (const NodeId id : wanted) results.push_back(known.at(id));
  return results;
}

}  // namespace fovea
