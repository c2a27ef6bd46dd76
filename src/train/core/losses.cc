#include "train/core/losses.h"

#include <ATen/ops/binary_cross_entropy_with_logits.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/where.h>

#include <algorithm>
#include <array>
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

double accuracy(const at::Tensor& logit, const at::Tensor& target) {
  return logit.gt(0).eq(target.ge(kSalientLevel)).to(at::kFloat).mean().item<double>();
}

}  // namespace

at::Tensor stack_maps(Map Sample::* member, std::span<const Sample> samples, at::Device device) {
  std::vector<at::Tensor> maps;
  for (const Sample& sample : samples) maps.push_back(to_torch(to_tensor(sample.*member)));
  return at::stack(maps).to(device);
}

at::Tensor stack_features(std::vector<Tensor> Sample::* member, std::size_t index,
                          std::span<const Sample> samples, at::Device device) {
  std::vector<at::Tensor> maps;
  for (const Sample& sample : samples) maps.push_back(to_torch((sample.*member).at(index)));
  return at::cat(maps).to(device).permute({0, 3, 1, 2});
}

Loss density_loss(const at::Tensor& logits, const TorchWeights& weights,
                  std::span<const Sample> samples, const Recipe& recipe) {
  const std::int64_t count = std::ssize(samples);
  const at::Tensor maps = logits.squeeze(1);
  const at::Tensor predicted = log_densities(maps.slice(0, 0, count), weights, samples);
  const at::Tensor information = log_likelihood_gain(&Sample::target, predicted, samples);
  at::Tensor loss = information.sum().neg();
  if (recipe.teacher) {
    const at::Tensor distilled =
        log_densities(maps.slice(0, 0, count), weights, samples, recipe.data.size());
    loss = loss.sub(log_likelihood_gain(&Sample::teacher, distilled, samples).sum(),
                    recipe.teacher->weight);
  }
  if (const std::int64_t pairs = maps.size(0) - count; pairs > 0) {
    // Consistency regularisation: KL(p, q) + KL(q, p).
    const at::Tensor p = predicted.slice(0, 0, pairs);
    const at::Tensor q = log_densities(maps.slice(0, count), weights, samples.first(pairs));
    loss = loss.add(p.exp().sub(q.exp()).mul(p.sub(q)).sum(), recipe.consistency.weight);
  }
  const double with_gaze = std::max(1.0, information.ne(0).sum().item<double>());
  return {loss, information.sum().item<double>() / with_gaze / std::numbers::ln2};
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
