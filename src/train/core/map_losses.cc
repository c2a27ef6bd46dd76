#include "train/core/map_losses.h"

#include <ATen/ops/softplus.h>
#include <ATen/ops/xlogy.h>

#include "train/core/losses.h"

namespace fovea {
namespace {

using namespace stage_outputs;

// One of the stage's outputs on the logits' own cells: [samples, height, width].
at::Tensor run_stage(const at::Tensor& logits, OutputStage stage, const char* output) {
  stage.refine = 1;
  return run_in_torch(stage.graph(), to_torch(stage.weights()), logits, {}, output).squeeze(1);
}

// The soft Jaccard index (Rahman & Wang 2016) of each sample, summed. The mask is cut at a low
// probability, so that the map above the cut need not saturate.
at::Tensor soft_iou(const at::Tensor& odds, std::span<const Sample> samples) {
  constexpr double kCut = -2;
  constexpr double kSteepness = 4;
  const at::Tensor mask = odds.sub(kCut).mul(kSteepness).sigmoid();
  const at::Tensor truth =
      stack_maps(&Sample::target, samples, odds.device()).ge(kSalientLevel).to(at::kFloat);
  const at::Tensor both = mask.mul(truth).sum({1, 2});
  return both.div(mask.add(truth).sum({1, 2}).sub(both).add(1)).sum();
}

// The served map, with a gradient where a mask or a clip would have none.
at::Tensor differentiable_map(const at::Tensor& logits, const OutputStage& output) {
  constexpr double kSharpness = 100;
  if (output.has_mask()) return run_stage(logits, output, kLogOdds).sigmoid();
  if (output.kind == OutputKind::clipped)
    return at::softplus(run_stage(logits, output, kLevel), kSharpness);
  return run_stage(logits, output, kMap);
}

// Each row over its sum. One of zeros, as of a crop with no gaze in it, stays so.
at::Tensor normalise_rows(const at::Tensor& rows) {
  return rows.div(rows.sum(1, /*keepdim=*/true).add(1e-12));
}

}  // namespace

at::Tensor map_loss(const at::Tensor& logits, const OutputStage& output,
                    std::span<const Sample> samples, const Recipe::Losses& weights) {
  const at::Tensor map = differentiable_map(logits, output).flatten(1);
  const at::Tensor mean = map.mean(1, /*keepdim=*/true);
  const auto stacked = [&](Map Sample::* member) {
    return normalise_rows(stack_maps(member, samples, map.device()).flatten(1));
  };

  // A little of the uniform density bounds the gradient where the map is 0.
  constexpr double kUniformWeight = 0.01;
  const at::Tensor target = stacked(&Sample::target);
  const at::Tensor density = normalise_rows(map.add(mean, kUniformWeight).add(1e-9));
  const at::Tensor kl = at::xlogy(target, target).sub(target.mul(density.log())).sum();

  const at::Tensor centred = map.sub(mean);
  const at::Tensor variance = centred.square().mean(1, /*keepdim=*/true).add(1e-10);
  const at::Tensor nss = centred.mul(variance.rsqrt()).mul(stacked(&Sample::fixations)).sum();
  at::Tensor loss = kl.mul(weights.kl).sub(nss, weights.nss);
  if (weights.iou == 0) return loss;
  return loss.sub(soft_iou(run_stage(logits, output, kLogOdds), samples), weights.iou);
}

}  // namespace fovea
