#include "train/core/hint_loss.h"

#include <ATen/ops/adaptive_avg_pool2d.h>
#include <ATen/ops/conv2d.h>

#include "base/fail.h"
#include "train/core/batch.h"
#include "train/core/schedule.h"

namespace fovea {
namespace {

std::string regressor_name(std::size_t index, const char* part) {
  return message(kHintsName, '.', index, '.', part);
}

at::Tensor standardise_channels(const at::Tensor& batch) {
  const at::Tensor centred = batch.sub(batch.mean({0, 2, 3}, /*keepdim=*/true));
  return centred.mul(centred.square().mean({0, 2, 3}, /*keepdim=*/true).add(1e-6).rsqrt());
}

}  // namespace

Weights initial_regressor(std::size_t index, int student_channels, int teacher_channels) {
  const auto zeros = [](const Shape& shape) {
    return Tensor{shape, std::vector<float>(element_count(shape))};
  };
  return {{regressor_name(index, "weight"), zeros({teacher_channels, student_channels, 1, 1})},
          {regressor_name(index, "bias"), zeros({teacher_channels})}};
}

at::Tensor hint_loss(std::span<const at::Tensor> maps, const TorchWeights& weights,
                     std::span<const Sample> samples) {
  at::Tensor loss = maps.front().new_zeros({}, at::kFloat);
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const at::Tensor& map = maps[i];
    const at::Tensor target =
        standardise_channels(stack_features(&Sample::hints, i, samples, map.device()));
    const auto own = [&](const char* part) {
      return weights.at(regressor_name(i, part)).to(map.scalar_type());
    };
    const at::Tensor guess =
        at::adaptive_avg_pool2d(at::conv2d(map, own("weight"), own("bias")).to(at::kFloat),
                                {target.size(2), target.size(3)});
    loss = loss.add(guess.sub(target).square().mean(), std::ssize(samples));
  }
  return loss;
}

}  // namespace fovea
