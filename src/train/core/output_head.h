// The output stage in training, where each data set has its own. Screens, distances and viewing
// times differ between sets; with these to absorb that, the network learns only what the sets
// share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backends/torch/torch_ops.h"
#include "model/output_stage.h"
#include "train/core/sample.h"

namespace fovea {

// output.log_blur [stages], output.log_gain [stages], output.centre_bias [stages, terms, terms],
// and any output.mixed_biases [biases, terms, terms], which all stages share.
Weights initial_output_weights(std::size_t stages, int biases);
// The same, with every stage as near to `start` as the series come.
Weights output_weights_like(std::size_t stages, const OutputStage& start);

// Whose gaze is predicted: that of each sample's set, or the teacher's.
enum class Audience : std::uint8_t { people, teacher };

// From logits [samples, channels, height, width] to log densities [samples, height, width].
at::Tensor log_densities(const at::Tensor& logits, const TorchWeights& weights,
                         std::span<const Sample> samples, const Recipe& recipe,
                         Audience audience = Audience::people);

// The one stage that a model is served with: the sets' mean, weighted by their `blend`.
OutputStage blended_output_stage(const TorchWeights& weights, const Recipe& recipe);

}  // namespace fovea
