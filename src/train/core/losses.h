// The training losses.
//
// Logits are [pictures, classes, height, width]. Of several, the first is the network's own and the
// rest are its branches'.
#pragma once

#include <span>

#include "backends/torch/torch_ops.h"
#include "train/core/batch.h"
#include "train/core/recipe.h"
#include "train/core/sample.h"

namespace fovea {

struct Loss {
  at::Tensor sum;    // Over the samples.
  at::Tensor score;  // Their mean: bits gained over uniform for a density, or else pixel accuracy.
};

// Minus the log density at the gaze, and under the teacher's density, and the error of any
// heads. Logits beyond the samples' are those of their degraded copies.
Loss density_loss(const at::Tensor& logits, const TorchWeights& weights,
                  std::span<const Sample> samples, const SoftTargets& soft, const Recipe& recipe);

// The weighted cross-entropy of two classes, plus the mean of the branches'. `salient_fraction` is
// that of all training pixels, and 0.5 weighs the classes alike.
Loss two_class_loss(std::span<const at::Tensor> logits, std::span<const Sample> samples,
                    double salient_fraction, double branch_weight = 1);

// The sum of each one's binary cross-entropy against the soft target.
Loss sigmoid_loss(std::span<const at::Tensor> logits, std::span<const Sample> samples,
                  double branch_weight = 1);

// The cross-entropy at draw_contrastive_patches(). It lowers the network's logit by a constant,
// until the sigmoid of that is all but proportional to the density.
Loss contrastive_loss(const at::Tensor& logit, std::span<const Sample> samples);

// The mean squared error against the target.
Loss stretched_loss(const at::Tensor& output, std::span<const Sample> samples);

// Half the squared error, summed over the pixels, against the output that stands for the target.
Loss clipped_loss(const at::Tensor& output, std::span<const Sample> samples);

}  // namespace fovea
