// The optimisers: AdamW, SGD with momentum, and Muon.
#pragma once

#include <span>
#include <string>

#include "backends/torch/torch_ops.h"
#include "train/core/recipe.h"
#include "train/core/schedule.h"

namespace fovea {

// Steps each of `learned` that has a gradient, and clears it. The optimiser's own state lives among
// `tensors`, as "adam.*", "muon.*" or "sgd.*". Throws Error if a gradient is not finite.
void optimise(TorchWeights& tensors, std::span<const std::string> learned, const Recipe& recipe,
              const LearningRates& rates);

}  // namespace fovea
