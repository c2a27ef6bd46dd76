#include "train/learner.h"

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <c10/core/GradMode.h>

#include <cmath>
#include <string>
#include <vector>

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

}  // namespace

struct Learner::Impl {
  Recipe recipe;
  Network network;
  double salient_share = 0.5;
  at::ScalarType type = at::kFloat;
  TorchWeights tensors = {};  // The whole state.
  std::vector<std::string> learned = {};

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

  [[nodiscard]] Loss loss(std::span<const at::Tensor> logits,
                          std::span<const Sample> samples) const {
    if (network.output.has_mask()) return two_class_loss(logits, samples, salient_share);
    if (network.output.kind == OutputKind::sigmoid) return sigmoid_loss(logits, samples);
    return density_loss(logits.front(), tensors, samples, recipe.twins);
  }
};

Learner::Learner(const Recipe& recipe, const Network& network, const Weights& state,
                 double salient_share, int threads)
    : impl_(std::make_shared<Impl>(Impl{recipe, network, salient_share})) {
  at::set_num_threads(threads);
  const bool automatic = recipe.precision == Precision::automatic;
  if (automatic ? cpu_has_bf16() : recipe.precision == Precision::bf16) impl_->type = at::kBFloat16;

  impl_->tensors = to_torch(state);
  for (const Parameter& parameter : network.graph.parameters()) {
    if (parameter.learned()) impl_->learned.push_back(parameter.name);
  }
  if (network.output.kind != OutputKind::density) return;
  for (const auto& [name, tensor] : initial_output_weights(recipe.data.size())) {
    impl_->tensors.try_emplace(name, to_torch(tensor));
    impl_->learned.push_back(name);
  }
}

Learner::Measures Learner::learn(std::span<const Sample> samples, const Rates& rates,
                                 Random& random) {
  for (const std::string& name : impl_->learned) {
    impl_->tensors.at(name).set_requires_grad(rates.of(name) > 0);
  }
  std::vector<const Rgb*> pictures;
  for (const Sample& sample : samples) pictures.push_back(&sample.picture);
  for (const Sample& sample : samples) {
    if (!sample.twin) break;
    pictures.push_back(&*sample.twin);
  }
  const Network& network = impl_->network;
  const Loss loss =
      impl_->loss(train_in_torch(network.graph, impl_->tensors, impl_->batch_of(pictures),
                                 {&random, network.batch_statistics, network.branches}),
                  samples);
  // Over the full batch size, so that the few pictures of a rare shape count no more than others.
  loss.sum.div(impl_->recipe.batch).backward();
  optimise(impl_->tensors, impl_->learned, impl_->recipe, rates);
  return {loss.sum.item<double>() / static_cast<double>(samples.size()), loss.score};
}

Tensor Learner::logits(const Rgb& input) const {
  const c10::NoGradGuard no_gradients;
  const at::Tensor out =
      run_in_torch(impl_->network.graph, impl_->tensors, impl_->batch_of({&input}));
  return from_torch(out[0].permute({1, 2, 0}));
}

OutputStage Learner::output_stage() const {
  if (OutputStage stage = impl_->network.output; stage.kind != OutputKind::density) {
    stage.shift = std::log((1 - impl_->salient_share) / impl_->salient_share);
    return stage;
  }
  std::vector<double> blend;
  blend.reserve(impl_->recipe.data.size());
  for (const Recipe::Data& data : impl_->recipe.data) blend.push_back(data.blend);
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
