#include "train/core/optimiser.h"

#include <ATen/ops/_foreach_mul.h>
#include <ATen/ops/_foreach_norm.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>
#include <ATen/ops/zeros_like.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/fail.h"

namespace fovea {
namespace {

// A weight's moments start when it is first unfrozen, and so does its count of steps.
at::Tensor slot(TorchWeights& tensors, const std::string& name, const at::Tensor& like) {
  at::Tensor& found = tensors[name];
  if (!found.defined()) found = at::zeros_like(like);
  return found;
}

// Scales the gradients down to a norm of `most`, unless that is 0. Gives the norm that they had.
at::Tensor clip_gradients(const TorchWeights& tensors, std::span<const std::string> learned,
                          double most) {
  std::vector<at::Tensor> gradients;
  for (const std::string& name : learned) {
    if (tensors.at(name).grad().defined()) gradients.push_back(tensors.at(name).grad());
  }
  if (gradients.empty()) return at::zeros({});
  at::Tensor norm = at::stack(at::_foreach_norm(gradients)).norm();
  if (most > 0) at::_foreach_mul_(gradients, norm.clamp_min(most).reciprocal().mul(most));
  return norm;
}

// Moves every singular value of a matrix to about 1, by Muon's quintic Newton-Schulz iteration.
at::Tensor orthogonalise(const at::Tensor& matrix) {
  const bool is_tall = matrix.size(0) > matrix.size(1);
  at::Tensor x = (is_tall ? matrix.t() : matrix).div(matrix.norm().add(1e-20));
  for (int step = 0; step < 5; ++step) {
    const at::Tensor gram = x.mm(x.t());
    x = x.addmm(gram.addmm(gram, gram, /*beta=*/-4.775, /*alpha=*/2.0315), x, /*beta=*/3.4445);
  }
  return is_tall ? x.t() : x;
}

// Muon (Jordan et al. 2024): Nesterov's step, orthogonalised. The rate is then the step's spectral
// norm, so one suits layers of any fan-in.
void step_muon(const at::Tensor& kernel, const at::Tensor& velocity, double rate, double momentum,
               double decay) {
  velocity.mul_(momentum).add_(kernel.grad());
  const at::Tensor step = orthogonalise(kernel.grad().add(velocity, momentum).flatten(1));
  const double tallness = static_cast<double>(step.size(0)) / static_cast<double>(step.size(1));
  kernel.mul_(1 - rate * decay)
      .sub_(step.reshape(kernel.sizes()), rate * std::sqrt(std::max(1.0, tallness)));
}

}  // namespace

void optimise(TorchWeights& tensors, std::span<const std::string> learned, const Recipe& recipe,
              const LearningRates& rates) {
  const c10::NoGradGuard no_gradients;
  const at::Tensor norm = clip_gradients(tensors, learned, recipe.clip);
  for (const std::string& name : learned) {
    const at::Tensor& weight = tensors.at(name);
    const at::Tensor gradient = weight.grad();
    if (!gradient.defined()) continue;
    const double decay = weight.dim() == 4 ? recipe.weight_decay : 0;
    const double rate = rates.of(name) * (name.ends_with(".bias") ? recipe.bias_rate : 1);
    if (recipe.optimiser == Recipe::Optimiser::muon && weight.dim() == 4) {
      step_muon(weight, slot(tensors, "muon.velocity." + name, weight), rate, rates.momentum(),
                decay);
    } else if (recipe.optimiser == Recipe::Optimiser::sgd ||
               recipe.optimiser == Recipe::Optimiser::nesterov) {
      const at::Tensor velocity = slot(tensors, "sgd.velocity." + name, weight);
      velocity.mul_(rates.momentum()).add_(gradient.add_(weight, decay));
      const bool looks_ahead = recipe.optimiser == Recipe::Optimiser::nesterov;
      weight.sub_(looks_ahead ? gradient.add_(velocity, rates.momentum()) : velocity, rate);
    } else {
      const at::Tensor steps = slot(tensors, "adam.steps." + name, weight.new_zeros({})).add_(1);
      at::_fused_adamw_(weight, gradient, slot(tensors, "adam.mean." + name, weight),
                        slot(tensors, "adam.square." + name, weight), {}, steps, rate,
                        rates.momentum(), /*beta2=*/0.999, decay, /*eps=*/1e-8, /*amsgrad=*/false,
                        /*maximize=*/false);
    }
    weight.mutable_grad().reset();
  }
  for (const auto& [layer, most] : recipe.max_norm) {
    if (const at::Tensor& kernel = tensors.at(layer + ".weight"); kernel.requires_grad()) {
      kernel.renorm_(2, 0, most);
    }
  }
  // Last, since it waits for the device.
  if (!std::isfinite(norm.item<double>())) {
    fail(ErrorCode::internal, "training diverged in stage ", rates.stage().name,
         ". Lower its rates.");
  }
}

}  // namespace fovea
