#include "train/core/learner.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <string>
#include <vector>

#include "backends/torch/torch_ops.h"
#include "base/fail.h"
#include "graph/dataflow.h"
#include "train/core/hint_loss.h"
#include "train/core/losses.h"
#include "train/core/map_losses.h"
#include "train/core/online_teacher.h"
#include "train/core/optimiser.h"
#include "train/core/output_head.h"

namespace fovea {
namespace {

// Other devices emulate it, more slowly than they compute fp32, or fail.
bool has_bf16(at::Device device) {
  if (device.is_cuda()) {
    const c10::DeviceGuard current(device);
    return at::detail::getCUDAHooks().supportsBFloat16ConvolutionWithCuDNNv8();  // From Ampere on.
  }
#ifdef __x86_64__
  return __builtin_cpu_supports("avx512bf16");
#else
  return false;
#endif
}

// The processes of a machine take its GPUs in turn.
at::Device torch_device(const Hardware& hardware) {
  const std::size_t gpus = hardware.device == Device::cuda ? at::getNumGPUs() : 0;
  if (gpus == 0) return at::kCPU;
  return {at::kCUDA, static_cast<at::DeviceIndex>(hardware.group.local_rank % gpus)};
}

// Through the CPU's memory, which every MPI can read.
void all_reduce(const ProcessGroup& group, const at::Tensor& tensor) {
  const at::Tensor plain = tensor.cpu().contiguous();
  group.all_reduce({plain.data_ptr<float>(), static_cast<std::size_t>(plain.numel())});
  if (!plain.is_same(tensor)) tensor.copy_(plain);
}

}  // namespace

Device resolve(Device device) {
  const bool has_gpu = device != Device::cpu && at::hasCUDA();
  if (device == Device::cuda && !has_gpu) {
    fail(ErrorCode::invalid_argument, "no CUDA device is usable. Give ", option("device"),
         " cpu, or on a machine with an NVIDIA GPU, build with `make trainer-cuda`.");
  }
  return has_gpu ? Device::cuda : Device::cpu;
}

struct Learner::Impl {
  Recipe recipe;
  Network network;
  double salient_fraction = 0.5;
  std::vector<Parameter> parameters;
  ProcessGroup group;
  at::Device device;
  at::ScalarType type = at::kFloat;
  TorchWeights tensors = {};  // The whole state.
  std::vector<std::string> learned = {};
  std::optional<OnlineTeacher> teacher = {};

  [[nodiscard]] at::TensorOptions options() const { return at::device(device).dtype(type); }

  [[nodiscard]] bool uses_batch_statistics(const Recipe::Stage& stage) const {
    return network.batch_statistics || stage.batch_statistics;
  }

  // The samples' pictures, and then their degraded copies.
  [[nodiscard]] at::Tensor stack_inputs(std::span<const Sample> samples) const {
    std::vector<const Rgb*> pictures;
    for (const Sample& sample : samples) pictures.push_back(&sample.picture);
    for (const Sample& sample : samples) {
      if (sample.degraded) pictures.push_back(&*sample.degraded);
    }
    return stack_pictures(pictures, recipe.input.normalisation(), options());
  }

  [[nodiscard]] TorchMaps input_maps(std::span<const Sample> samples) const {
    if (samples.front().features.empty()) return {{Graph::kInput, stack_inputs(samples)}};
    TorchMaps known;
    for (std::size_t i = 0; i < network.features.size(); ++i)
      known[network.features[i]] = stack_features(&Sample::features, i, samples, options());
    return known;
  }

  // `logits` are the network's own, and then its branches'.
  [[nodiscard]] Loss published_loss(std::span<const at::Tensor> logits,
                                    std::span<const Sample> samples,
                                    const Recipe::Losses& weights) const {
    if (network.output.has_mask())
      return two_class_loss(logits, samples, salient_fraction, weights.branches);
    if (network.output.kind == OutputKind::sigmoid)
      return sigmoid_loss(logits, samples, weights.branches);
    if (network.output.kind == OutputKind::stretched)
      return stretched_loss(logits.front(), samples);
    return clipped_loss(logits.front(), samples);
  }

  [[nodiscard]] Loss loss(std::span<const at::Tensor> logits, std::span<const Sample> samples,
                          const SoftTargets& soft, const Recipe::Losses& weights) const {
    if (recipe.learns_density())
      return density_loss(logits.front(), tensors, samples, soft, recipe);
    if (weights.contrastive) return contrastive_loss(logits.front(), samples);
    Loss found = published_loss(logits, samples, weights);
    found.sum = found.sum.mul(weights.paper);
    if (weights.kl > 0 || weights.nss > 0 || weights.iou > 0)
      found.sum = found.sum.add(map_loss(logits.front(), network.output, samples, weights));
    return found;
  }

  // Leaves the gradients with the weights.
  Loss backward(std::span<const Sample> samples, const Recipe::Stage& stage, Random& random) const {
    const Graph& graph = network.patch_graph ? *network.patch_graph : network.graph;
    const Recipe::Losses weights = stage.losses.value_or(recipe.losses);
    std::vector<NodeId> wanted = {graph.output()};
    if (weights.branches > 0) std::ranges::copy(network.branches, std::back_inserter(wanted));
    const std::size_t predictions = wanted.size();
    if (recipe.hints && stage.hints > 0) {
      for (const std::string& student : std::views::keys(recipe.hints->layers))
        wanted.push_back(find_layer_output(graph, student));
    }
    SoftTargets soft;
    if (recipe.learns_density()) soft = stack_soft_targets(samples, device);
    if (teacher) teacher->label(samples, recipe, soft);
    std::vector<at::Tensor> maps =
        compute_in_torch(graph, tensors, input_maps(samples), wanted,
                         {recipe.dropout ? &random : nullptr, uses_batch_statistics(stage)});
    const std::span<at::Tensor> logits = std::span(maps).first(predictions);
    for (at::Tensor& each : logits) each = each.to(at::kFloat);
    Loss found = loss(logits, samples, soft, weights);
    if (const auto hinted = std::span(maps).subspan(predictions); !hinted.empty())
      found.sum = found.sum.add(hint_loss(hinted, tensors, samples), stage.hints);
    // Over the full batch size, so that the few pictures of a rare shape count no more than others.
    const int patches = network.patch_graph ? kPositivePatches + kNegativePatches : 1;
    found.sum.div(recipe.batch * patches).backward();
    return found;
  }

  // Gives every process the same gradients and running statistics.
  void all_reduce_gradients(const Recipe::Stage& stage) {
    const c10::NoGradGuard no_gradients;
    for (const std::string& name : learned) {
      const at::Tensor& weight = tensors.at(name);
      if (!weight.requires_grad()) continue;
      if (!weight.grad().defined()) weight.mutable_grad() = at::zeros_like(weight);
      all_reduce(group, weight.grad());
    }
    for (const Parameter& parameter : parameters) {
      if (parameter.learned() || !uses_batch_statistics(stage)) continue;
      all_reduce(group, tensors.at(parameter.name).div_(group.size));
    }
  }
};

Learner::Learner(const Recipe& recipe, const Network& network, const Weights& state,
                 double salient_fraction, const Hardware& hardware,
                 const std::optional<Model>& teacher)
    : impl_(std::make_shared<Impl>(Impl{recipe, network, salient_fraction,
                                        stored_parameters(network.graph, state), hardware.group,
                                        torch_device(hardware)})) {
  at::set_num_threads(hardware.threads);
  const bool is_native = has_bf16(impl_->device);
  if (recipe.precision == Precision::bf16 && impl_->device.is_cuda() && !is_native) {
    fail(ErrorCode::invalid_argument,
         "this GPU has no bf16. Leave precision out of the recipe, or give \"fp32\".");
  }
  if (recipe.precision == Precision::automatic ? is_native : recipe.precision == Precision::bf16)
    impl_->type = at::kBFloat16;
  if (teacher) impl_->teacher.emplace(*teacher, impl_->options());

  for (const auto& [name, tensor] : state) {
    impl_->tensors[name] = to_torch(tensor).to(impl_->device);
    if (is_within(name, kHintsName)) impl_->learned.push_back(name);
  }
  for (const Parameter& parameter : impl_->parameters) {
    if (recipe.may_learn(parameter)) impl_->learned.push_back(parameter.name);
  }
  if (network.output.kind != OutputKind::density) {
    impl_->network.output.shift = std::log((1 - salient_fraction) / salient_fraction);
    return;
  }
  for (const auto& [name, tensor] :
       initial_output_weights(recipe.output_stages(), recipe.network_options.biases)) {
    impl_->tensors.try_emplace(name, to_torch(tensor).to(impl_->device));
    impl_->learned.push_back(name);
  }
}

Learner::Measures Learner::learn(std::span<const Sample> samples, const LearningRates& rates,
                                 Random& random) {
  for (const std::string& name : impl_->learned) {
    impl_->tensors.at(name).set_requires_grad(rates.of(name) > 0);
  }
  std::optional<Loss> loss;
  if (!samples.empty()) loss = impl_->backward(samples, rates.stage(), random);
  if (impl_->group.size > 1) impl_->all_reduce_gradients(rates.stage());
  optimise(impl_->tensors, impl_->learned, impl_->recipe, rates);
  std::array<float, 3> sums{};  // Of the loss, the score and 1, over the samples.
  if (const auto own = static_cast<float>(samples.size()); loss)
    sums = {loss->sum.item<float>(), loss->score.item<float>() * own, own};
  impl_->group.all_reduce(sums);
  const double count = std::max(1.0F, sums[2]);
  return {sums[0] / count, sums[1] / count};
}

std::function<Tensor(const Sample&)> Learner::forward(const Weights& weights) const {
  return [impl = impl_, tensors = to_torch(weights, impl_->device)](const Sample& seen) {
    const c10::NoGradGuard no_gradients;
    const Graph& graph = impl->network.graph;
    const at::Tensor out =
        compute_in_torch(graph, tensors, impl->input_maps({&seen, 1}), {graph.output()}).front();
    return from_torch(out[0].permute({1, 2, 0}));
  };
}

Calibration Learner::calibrate(const Weights& weights, int count,
                               const std::function<Rgb(int)>& picture) const {
  const c10::NoGradGuard no_gradients;
  const TorchWeights tensors = to_torch(weights, impl_->device);
  const Graph& graph = impl_->network.graph;
  return calibrate_in_torch(graph, tensors, maps_to_calibrate(graph), count, [&](int i) {
    const Sample seen{.picture = picture(i)};
    return impl_->stack_inputs({&seen, 1});
  });
}

OutputStage Learner::output_stage() const {
  if (!impl_->recipe.learns_density()) return impl_->network.output;
  return blended_output_stage(impl_->tensors, impl_->recipe);
}

Weights Learner::weights() const {
  Weights weights;
  for (const Parameter& parameter : impl_->parameters) {
    weights[parameter.name] = from_torch(impl_->tensors.at(parameter.name));
  }
  return weights;
}

Weights Learner::state() const { return from_torch(impl_->tensors); }

Precision Learner::precision() const {
  return impl_->type == at::kBFloat16 ? Precision::bf16 : Precision::fp32;
}

}  // namespace fovea
