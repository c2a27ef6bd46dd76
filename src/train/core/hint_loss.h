// Feature distillation (FitNets, Romero et al. 2015): a 1x1 conv, the regressor, must predict a
// teacher's feature map from one of the student's. Regressors are no part of the finished model.
#pragma once

#include <span>

#include "backends/torch/torch_ops.h"
#include "train/core/sample.h"

namespace fovea {

// The regressor of hint `index`, as hints.INDEX.*.
Weights initial_regressor(std::size_t index, int student_channels, int teacher_channels);

// The mean squared error against the teacher's standardised features, summed over the hints and
// the samples. `maps` are the student's, and are pooled to the size of the teacher's.
at::Tensor hint_loss(std::span<const at::Tensor> maps, const TorchWeights& weights,
                     std::span<const Sample> samples);

}  // namespace fovea
