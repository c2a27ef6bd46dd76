#include "train/core/losses.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/where.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "train/core/output_head.h"

namespace fovea {
namespace {

at::Tensor stack_targets(std::span<const Sample> samples, at::Device device) {
  return stack_maps(&Sample::target, samples, device);
}

// Each picture's mean, summed.
at::Tensor cross_entropy(const at::Tensor& logit, const at::Tensor& target,
                         const at::Tensor& weight = {}) {
  return at::binary_cross_entropy_with_logits(logit, target, weight).mul(logit.size(0));
}

at::Tensor accuracy(const at::Tensor& logit, const at::Tensor& target) {
  return logit.gt(0).eq(target.ge(kSalientLevel)).to(at::kFloat).mean();
}

// The quality focal loss of the scores (Li et al. 2020), and the L1 error of the boxes, weighted by
// their targets' scores. A sample whose heads are not known adds nothing.
at::Tensor heads_loss(const at::Tensor& predicted, const SoftTargets& soft) {
  constexpr double kLeastMass = 20;  // That of one head of eight cells.
  const at::Tensor logit = predicted.select(1, 0);
  const at::Tensor score = soft.heads.select(1, 0);
  const at::Tensor focal =
      at::binary_cross_entropy_with_logits(logit, score, {}, {}, at::Reduction::None)
          .mul(logit.sigmoid().sub(score).square());
  const at::Tensor error = predicted.sub(soft.heads).slice(1, 1).abs().sum(1).mul(score);
  return error.add(focal, 2)
      .sum({1, 2})
      .div(score.sum({1, 2}).clamp_min(kLeastMass))
      .dot(soft.has_heads);
}

// [samples]: the mean log density under `target`, over uniform, in nats. 0 where that is all 0.
at::Tensor log_likelihood_gain(const at::Tensor& target, const at::Tensor& log_density) {
  const auto cells = static_cast<double>(target.size(1) * target.size(2));
  return log_density.add(std::log(cells)).mul(target).sum({1, 2});
}

}  // namespace

Loss density_loss(const at::Tensor& logits, const TorchWeights& weights,
                  std::span<const Sample> samples, const SoftTargets& soft, const Recipe& recipe) {
  const std::int64_t count = std::ssize(samples);
  const at::Tensor own = logits.slice(0, 0, count);
  const at::Tensor predicted = log_densities(own, weights, samples, recipe);
  const at::Tensor information =
      log_likelihood_gain(stack_targets(samples, logits.device()), predicted);
  at::Tensor loss = information.sum().neg();
  if (recipe.teacher) {
    const at::Tensor distilled = log_densities(own, weights, samples, recipe, Audience::teacher);
    loss = loss.sub(log_likelihood_gain(soft.density, distilled).sum(), recipe.teacher->weight);
  }
  if (recipe.network_options.heads)
    loss = loss.add(heads_loss(own.slice(1, -kHeadChannels), soft), recipe.heads_weight);
  if (const std::int64_t pairs = logits.size(0) - count; pairs > 0) {
    // Consistency regularisation: KL(p, q) + KL(q, p).
    const at::Tensor p = predicted.slice(0, 0, pairs);
    const at::Tensor q =
        log_densities(logits.slice(0, count), weights, samples.first(pairs), recipe);
    loss = loss.add(p.exp().sub(q.exp()).mul(p.sub(q)).sum(), recipe.consistency.weight);
  }
  const at::Tensor with_gaze = information.ne(0).sum().clamp_min(1);
  return {loss, information.detach().sum().div(with_gaze).div(std::numbers::ln2)};
}

// The softmax of two logits is the sigmoid of their difference.
Loss two_class_loss(std::span<const at::Tensor> logits, std::span<const Sample> samples,
                    double salient_fraction, double branch_weight) {
  const at::Tensor salient = stack_targets(samples, logits.front().device()).ge(kSalientLevel);
  const at::Tensor labels = salient.to(at::kFloat);
  const at::Tensor weight =
      at::where(salient, 0.5 / salient_fraction, 0.5 / (1 - salient_fraction));
  const auto margin = [](const at::Tensor& pair) {
    return pair.select(1, 1).sub(pair.select(1, 0));
  };
  at::Tensor loss = cross_entropy(margin(logits.front()), labels, weight);
  const std::span<const at::Tensor> branches = logits.subspan(1);
  for (const at::Tensor& branch : branches) {
    loss = loss.add(cross_entropy(margin(branch), labels, weight).div(std::ssize(branches)),
                    branch_weight);
  }
  return {loss, accuracy(margin(logits.front()), labels)};
}

Loss sigmoid_loss(std::span<const at::Tensor> logits, std::span<const Sample> samples,
                  double branch_weight) {
  const at::Tensor target = stack_targets(samples, logits.front().device()).unsqueeze(1);
  at::Tensor loss = cross_entropy(logits.front(), target);
  for (const at::Tensor& branch : logits.subspan(1))
    loss = loss.add(cross_entropy(branch, target), branch_weight);
  return {loss, accuracy(logits.front(), target)};
}

Loss contrastive_loss(const at::Tensor& logit, std::span<const Sample> samples) {
  constexpr double kShift = 3;  // The sigmoid is then a half at 40 times the uniform density.
  return sigmoid_loss(std::array{logit.add(kShift)}, samples);
}

Loss stretched_loss(const at::Tensor& output, std::span<const Sample> samples) {
  const at::Tensor target = stack_targets(samples, output.device()).unsqueeze(1);
  return {output.sub(target).square().mean().mul(output.size(0)),
          accuracy(output.sub(kSalientLevel), target)};
}

Loss clipped_loss(const at::Tensor& output, std::span<const Sample> samples) {
  const at::Tensor target = stack_targets(samples, output.device()).unsqueeze(1);
  const at::Tensor level = output.mul(kClippedScale);
  return {level.sub(target).div(kClippedScale).square().sum().div(2),
          accuracy(level.sub(kSalientLevel), target)};
}

}  // namespace fovea
