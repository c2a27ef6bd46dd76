#include "train/learner.h"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "core/fail.h"
#include "graph/torch_interpreter.h"
#include "train/losses.h"
#include "train/optimiser.h"
#include "train/output_head.h"

namespace fovea {
namespace {

bool cpu_has_bf16() {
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
  return {at::kCUDA, static_cast<at::DeviceIndex>(hardware.team.rank_on_machine % gpus)};
}

// Through the CPU's memory, which every MPI can read.
void sum_over(const Team& team, const at::Tensor& tensor) {
  const at::Tensor plain = tensor.cpu().contiguous();
  team.sum({plain.data_ptr<float>(), static_cast<std::size_t>(plain.numel())});
  if (!plain.is_same(tensor)) tensor.copy_(plain);
}

}  // namespace

Device resolve(Device device) {
  const bool has_gpu = device != Device::cpu && at::hasCUDA();
  if (device == Device::cuda && !has_gpu) {
    fail(ErrorCode::invalid_argument,
         "no CUDA device is usable. Give --device cpu, or on a machine with an NVIDIA GPU, build "
         "with `make trainer-cuda`.");
  }
  return has_gpu ? Device::cuda : Device::cpu;
}

struct Learner::Impl {
  Recipe recipe;
  Network network;
  double salient_share = 0.5;
  Team team;
  at::Device device;
  at::ScalarType type = at::kFloat;
  TorchWeights tensors = {};  // The whole state.
  std::vector<std::string> learned = {};

  // The samples' pictures, and then their twins.
  [[nodiscard]] at::Tensor batch_of(std::span<const Sample> samples) const {
    std::vector<const Rgb*> pictures;
    for (const Sample& sample : samples) pictures.push_back(&sample.picture);
    for (const Sample& sample : samples) {
      if (sample.twin) pictures.push_back(&*sample.twin);
    }
    const Size size = pictures.front()->size;
    const at::Tensor batch = at::empty({std::ssize(pictures), size.height, size.width, 3});
    auto* out = batch.data_ptr<float>();
    for (const Rgb* picture : pictures) {
      recipe.input.normalise(*picture, {out, picture->values.size()});
      out += picture->values.size();
    }
    return batch.permute({0, 3, 1, 2}).to(device, type);
  }

  [[nodiscard]] TorchMaps known_of(std::span<const Sample> samples) const {
    if (samples.front().features.empty()) return {{Graph::kInput, batch_of(samples)}};
    TorchMaps known;
    for (std::size_t i = 0; i < network.features.size(); ++i) {
      std::vector<at::Tensor> each;
      for (const Sample& sample : samples)
        each.push_back(to_torch(sample.features.at(i)).to(device, type));
      known[network.features[i]] = at::cat(each).permute({0, 3, 1, 2});
    }
    return known;
  }

  [[nodiscard]] Loss loss(std::span<const at::Tensor> logits,
                          std::span<const Sample> samples) const {
    switch (network.output.kind) {
      case OutputKind::soft_mask:
      case OutputKind::hard_mask:
        return two_class_loss(logits, samples, salient_share);
      case OutputKind::sigmoid:
        return sigmoid_loss(logits, samples);
      case OutputKind::stretched:
        return stretched_loss(logits.front(), samples);
      case OutputKind::clipped:
        return clipped_loss(logits.front(), samples);
      case OutputKind::density:
        break;
    }
    return density_loss(logits.front(), tensors, samples, recipe);
  }

  // Leaves the gradients with the weights.
  Loss differentiate(std::span<const Sample> samples, Random& random) const {
    const Graph& graph = network.patch_graph ? *network.patch_graph : network.graph;
    std::vector<NodeId> wanted = network.branches;
    wanted.insert(wanted.begin(), graph.output());
    std::vector<at::Tensor> logits = compute_in_torch(graph, tensors, known_of(samples), wanted,
                                                      {&random, network.batch_statistics});
    for (at::Tensor& each : logits) each = each.to(at::kFloat);
    Loss found = loss(logits, samples);
    // Over the full batch size, so that the few pictures of a rare shape count no more than others.
    const int places = network.patch_graph ? kSalientPlaces + kOtherPlaces : 1;
    found.sum.div(recipe.batch * places).backward();
    return found;
  }

  // Gives every process the same gradients and running statistics.
  void agree() {
    const c10::NoGradGuard no_gradients;
    for (const std::string& name : learned) {
      const at::Tensor& weight = tensors.at(name);
      if (!weight.requires_grad()) continue;
      if (!weight.grad().defined()) weight.mutable_grad() = at::zeros_like(weight);
      sum_over(team, weight.grad());
    }
    for (const Parameter& parameter : network.graph.parameters()) {
      if (parameter.learned() || !network.batch_statistics) continue;
      sum_over(team, tensors.at(parameter.name).div_(team.size));
    }
  }
};

Learner::Learner(const Recipe& recipe, const Network& network, const Weights& state,
                 double salient_share, const Hardware& hardware)
    : impl_(std::make_shared<Impl>(
          Impl{recipe, network, salient_share, hardware.team, torch_device(hardware)})) {
  at::set_num_threads(hardware.threads);
  const bool automatic = recipe.precision == Precision::automatic;
  if (automatic ? impl_->device.is_cuda() || cpu_has_bf16() : recipe.precision == Precision::bf16) {
    impl_->type = at::kBFloat16;
  }

  for (const auto& [name, tensor] : state)
    impl_->tensors[name] = to_torch(tensor).to(impl_->device);
  for (const Parameter& parameter : network.graph.parameters()) {
    if (parameter.learned()) impl_->learned.push_back(parameter.name);
  }
  if (network.output.kind != OutputKind::density) return;
  for (const auto& [name, tensor] :
       initial_output_weights(recipe.data.size() + (recipe.teacher ? 1 : 0))) {
    impl_->tensors.try_emplace(name, to_torch(tensor).to(impl_->device));
    impl_->learned.push_back(name);
  }
}

Learner::Measures Learner::learn(std::span<const Sample> samples, const Rates& rates,
                                 Random& random) {
  for (const std::string& name : impl_->learned) {
    impl_->tensors.at(name).set_requires_grad(rates.of(name) > 0);
  }
  std::array<float, 3> sums{};  // Of the loss, the score and 1, over the samples.
  if (!samples.empty()) {
    const Loss loss = impl_->differentiate(samples, random);
    const auto count = static_cast<float>(samples.size());
    sums = {loss.sum.item<float>(), static_cast<float>(loss.score) * count, count};
  }
  if (impl_->team.size > 1) impl_->agree();
  impl_->team.sum(sums);
  optimise(impl_->tensors, impl_->learned, impl_->recipe, rates);
  const double count = std::max(1.0F, sums[2]);
  return {sums[0] / count, sums[1] / count};
}

Tensor Learner::logits(const Sample& seen) const {
  const c10::NoGradGuard no_gradients;
  const Graph& graph = impl_->network.graph;
  const at::Tensor out =
      compute_in_torch(graph, impl_->tensors, impl_->known_of({&seen, 1}), {graph.output()})
          .front();
  return from_torch(out[0].permute({1, 2, 0}));
}

Calibration Learner::calibrate(const Weights& weights, int count,
                               const std::function<Rgb(int)>& picture) const {
  const c10::NoGradGuard no_gradients;
  TorchWeights tensors = to_torch(weights);
  for (auto& [name, tensor] : tensors) tensor = tensor.to(impl_->device);
  const Graph& graph = impl_->network.graph;
  return calibrate_in_torch(graph, tensors, maps_to_calibrate(graph), count, [&](int i) {
    const Sample seen{.picture = picture(i)};
    return impl_->batch_of({&seen, 1});
  });
}

OutputStage Learner::output_stage() const {
  if (OutputStage stage = impl_->network.output; stage.kind != OutputKind::density) {
    stage.shift = std::log((1 - impl_->salient_share) / impl_->salient_share);
    return stage;
  }
  std::vector<double> blend;
  blend.reserve(impl_->recipe.data.size());
  for (const Recipe::Data& data : impl_->recipe.data) blend.push_back(data.blend);
  if (impl_->recipe.teacher) blend.push_back(0);
  return blended_output_stage(impl_->tensors, blend);
}

Weights Learner::weights() const {
  Weights weights;
  for (const Parameter& parameter : impl_->network.graph.parameters()) {
    weights[parameter.name] = from_torch(impl_->tensors.at(parameter.name));
  }
  return weights;
}

Weights Learner::state() const { return from_torch(impl_->tensors); }

Precision Learner::precision() const {
  return impl_->type == at::kBFloat16 ? Precision::bf16 : Precision::fp32;
}

}  // namespace fovea
