// Stacks samples into LibTorch's tensors.
#pragma once

#include <span>
#include <vector>

#include "backends/torch/torch_ops.h"
#include "imgproc/normalisation.h"
#include "train/core/sample.h"

namespace fovea {

// [pictures, 3, height, width]
at::Tensor stack_pictures(std::span<const Rgb* const> pictures, const Normalisation& normalisation,
                          const at::TensorOptions& options);
// [samples, height, width]
at::Tensor stack_maps(Map Sample::* member, std::span<const Sample> samples, at::Device device);
// [samples, channels, height, width]: the feature map `index` of each.
at::Tensor stack_features(std::vector<Tensor> Sample::* member, std::size_t index,
                          std::span<const Sample> samples, const at::TensorOptions& options);

// A batch's targets, other than its gaze.
struct SoftTargets {
  at::Tensor density;    // [samples, height, width]: a teacher's, or all 0.
  at::Tensor heads;      // [samples, kHeadChannels, height, width], as encode_heads() gives them.
  at::Tensor has_heads;  // [samples]: 1 where the heads are known, even if there are none.
};
// Those that the samples hold.
SoftTargets stack_soft_targets(std::span<const Sample> samples, at::Device device);

}  // namespace fovea
