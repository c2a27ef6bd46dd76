#include "train/learner.h"

#include <ATen/Parallel.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "core/fail.h"
#include "graph/torch_interpreter.h"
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

}  // namespace

struct Learner::Impl {
  Recipe recipe;
  Graph graph;
  at::ScalarType type = at::kFloat;
  TorchWeights tensors;  // The whole state.
  std::vector<std::string> learned;

  [[nodiscard]] at::Tensor batch_of(const std::vector<const Rgb*>& pictures) const {
    const Size size = pictures.front()->size;
    const at::Tensor batch = at::empty({std::ssize(pictures), size.height, size.width, 3});
    auto* out = batch.data_ptr<float>();
    for (const Rgb* picture : pictures) {
      recipe.input.normalise(*picture, {out, picture->values.size()});
      out += picture->values.size();
    }
    return batch.permute({0, 3, 1, 2}).to(type);
  }

  // A weight's moments start when it is first unfrozen, and so does its count of steps.
  at::Tensor& optimiser_slot(const std::string& name, const at::Tensor& like) {
    at::Tensor& slot = tensors["adam." + name];
    if (!slot.defined()) slot = at::zeros_like(like);
    return slot;
  }

  [[nodiscard]] double gradient_norm() const {
    double sum = 0;
    for (const std::string& name : learned) {
      const at::Tensor& gradient = tensors.at(name).grad();
      if (gradient.defined()) sum += std::pow(gradient.norm().item<double>(), 2);
    }
    return std::sqrt(sum);
  }

  void update(const Rates& rates) {
    const c10::NoGradGuard no_gradients;
    const double norm = gradient_norm();
    if (!std::isfinite(norm)) {
      fail(ErrorCode::internal, "training diverged in stage ", rates.stage(), ". Lower its rates.");
    }
    for (const std::string& name : learned) {
      const at::Tensor& weight = tensors.at(name);
      if (!weight.grad().defined()) continue;
      const at::Tensor gradient = weight.grad().mul_(std::min(1.0, recipe.clip / norm));
      const at::Tensor steps = optimiser_slot("steps." + name, weight.new_zeros({})).add_(1);
      const double decay = weight.dim() == 4 ? recipe.weight_decay : 0;
      at::_fused_adamw_(weight, gradient, optimiser_slot("mean." + name, weight),
                        optimiser_slot("square." + name, weight), {}, steps, rates.of(name),
                        /*beta1=*/0.9, /*beta2=*/0.999, decay, /*eps=*/1e-8, /*amsgrad=*/false,
                        /*maximize=*/false);
      weight.mutable_grad().reset();
    }
  }
};

Learner::Learner(const Recipe& recipe, const Graph& graph, const Weights& state, int threads)
    : impl_(std::make_shared<Impl>()) {
  at::set_num_threads(threads);
  impl_->recipe = recipe;
  impl_->graph = graph;
  const bool automatic = recipe.precision == Precision::automatic;
  if (automatic ? cpu_has_bf16() : recipe.precision == Precision::bf16) impl_->type = at::kBFloat16;

  impl_->tensors = to_torch(state);
  for (const Parameter& parameter : graph.parameters()) {
    if (parameter.learned()) impl_->learned.push_back(parameter.name);
  }
  for (const auto& [name, tensor] : initial_output_weights(recipe.data.size())) {
    impl_->tensors.try_emplace(name, to_torch(tensor));
    impl_->learned.push_back(name);
  }
}

double Learner::learn(std::span<const Sample> samples, const Rates& rates, Random& random) {
  for (const std::string& name : impl_->learned) {
    impl_->tensors.at(name).set_requires_grad(rates.of(name) > 0);
  }
  const std::int64_t count = std::ssize(samples);
  std::vector<const Rgb*> pictures;
  for (const Sample& sample : samples) pictures.push_back(&sample.picture);
  for (const Sample& sample : samples) {
    if (!sample.twin) break;
    pictures.push_back(&*sample.twin);
  }
  const at::Tensor logits =
      run_in_torch(impl_->graph, impl_->tensors, impl_->batch_of(pictures), &random).squeeze(1);
  const at::Tensor seen = log_densities(logits.slice(0, 0, count), impl_->tensors, samples);
  const at::Tensor information = information_at_gaze(seen, samples);

  const Recipe& recipe = impl_->recipe;
  at::Tensor loss = information.sum().neg();
  if (const std::int64_t twins = logits.size(0) - count; twins > 0) {
    // KL(p, q) + KL(q, p)
    const at::Tensor p = seen.slice(0, 0, twins);
    const at::Tensor q =
        log_densities(logits.slice(0, count), impl_->tensors, samples.first(twins));
    loss = loss.add(p.exp().sub(q.exp()).mul(p.sub(q)).sum(), recipe.twins.weight);
  }
  // Over the full batch size, so that the few pictures of a rare shape count no more than others.
  loss.div(recipe.batch).backward();
  impl_->update(rates);
  return information.mean().item<double>() / std::numbers::ln2;
}

Map Learner::logits(const Rgb& input) const {
  const c10::NoGradGuard no_gradients;
  const at::Tensor out = run_in_torch(impl_->graph, impl_->tensors, impl_->batch_of({&input}));
  return to_map(from_torch(out[0][0]));
}

OutputStage Learner::output_stage() const {
  std::vector<double> blend;
  blend.reserve(impl_->recipe.data.size());
  for (const Recipe::Data& data : impl_->recipe.data) blend.push_back(data.blend);
  return blended_output_stage(impl_->tensors, blend);
}

Weights Learner::weights() const {
  Weights weights;
  for (const Parameter& parameter : impl_->graph.parameters()) {
    weights[parameter.name] = from_torch(impl_->tensors.at(parameter.name));
  }
  return weights;
}

Weights Learner::state() const { return from_torch(impl_->tensors); }

Precision Learner::precision() const {
  return impl_->type == at::kBFloat16 ? Precision::bf16 : Precision::fp32;
}

}  // namespace fovea
