// The output stage in training, where each data set has its own. Screens, distances and viewing
// times differ between sets; with these to absorb that, the network learns only what the sets
// share.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "backends/torch/torch_ops.h"
#include "model/output_stage.h"
#include "train/core/sample.h"

namespace fovea {

// output.log_blur [sets], output.log_gain [sets] and output.centre_bias [sets, terms, terms].
Weights initial_output_weights(std::size_t sets);

// From logits [samples, height, width] to log densities, by the stage of each sample's set, or else
// by that of `set`.
at::Tensor log_densities(const at::Tensor& logits, const TorchWeights& weights,
                         std::span<const Sample> samples, std::optional<std::size_t> set = {});

// The one stage that a model is served with: the sets' mean, weighted by `blend`.
OutputStage blended_output_stage(const TorchWeights& weights, std::span<const double> blend);

// [samples]: the mean log density under `distribution`, over uniform, in nats. 0 where that is all
// 0.
at::Tensor log_likelihood_gain(Map Sample::* distribution, const at::Tensor& log_densities,
                               std::span<const Sample> samples);

}  // namespace fovea
