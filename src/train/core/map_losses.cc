#include "train/core/map_losses.h"

#include <ATen/ops/softplus.h>
#include <ATen/ops/xlogy.h>

#include "imgproc/resample.h"
#include "train/core/losses.h"

namespace fovea {
namespace {

at::Tensor blur_matrix(std::int64_t cells, double sigma, at::Device device) {
  const auto length = static_cast<int>(cells);
  return to_torch(to_tensor(filter_matrix(blur_filter(length, sigma, Border::mirror), length)))
      .to(device);
}

// Of the salient class, with the class weights undone.
at::Tensor log_odds(const at::Tensor& logits, const OutputStage& output) {
  return logits.select(1, 1).sub(logits.select(1, 0)).sub(output.shift);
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

// OutputStage::read() on the logits' own cells, with its corners smoothed: [samples, height,
// width].
at::Tensor differentiable_map(const at::Tensor& logits, const OutputStage& output) {
  if (output.has_mask()) return log_odds(logits, output).sigmoid();
  const at::Tensor y = logits.squeeze(1);
  if (output.kind == OutputKind::sigmoid) return y.sigmoid();
  if (output.kind == OutputKind::clipped) {
    constexpr double kSharpness = 100;
    return at::softplus(y.mul(kClippedScale).add(output.offset), kSharpness);
  }
  const at::Tensor blurred = blur_matrix(y.size(1), output.blur, y.device())
                                 .matmul(y)
                                 .matmul(blur_matrix(y.size(2), output.blur, y.device()).t());
  return blurred.sub(blurred.amin({1, 2}, /*keepdim=*/true));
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
  const at::Tensor loss = kl.mul(weights.kl).sub(nss, weights.nss);
  return weights.iou > 0 ? loss.sub(soft_iou(log_odds(logits, output), samples), weights.iou)
                         : loss;
}

}  // namespace fovea
