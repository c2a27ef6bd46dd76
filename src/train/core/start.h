// Where a run begins: at its checkpoint, or at random, pretrained and copied weights.
#pragma once

#include "model/model.h"
#include "train/core/checkpoint.h"
#include "train/core/training.h"

namespace fovea {

std::filesystem::path checkpoint_path(const TrainingOptions& options);

// The same in every process of the group. Throws Error rather than resume with another recipe or
// other data, or overwrite a run that has not ended.
Checkpoint starting_point(const Recipe& recipe, const TrainingData& data,
                          const TrainingOptions& options);

// The hub's checkpoint, if the model file leaves to it what training did not change.
std::optional<Pretrained> named_backbone(const Recipe& recipe);

}  // namespace fovea
