// Knowledge distillation: the targets that trained models give to the one that learns.
#pragma once

#include "train/core/training.h"
#include "train/tensor_cache.h"

namespace fovea {

// Each of these loads a model that the recipe names, and records in `data` its digest and the
// pictures that it has learned from.

// Lets the teacher label every training picture, when that is first shown. `cache` outlives `data`.
// `backbone` is the student's, and serves a teacher that the student starts from.
void attach_teacher(const Recipe& recipe, const std::string& backbone, TrainingData& data,
                    TensorCache& cache);

// The feature maps that the hints name.
HintSource load_hints(const Recipe::Hints& hints, TrainingData& data);

}  // namespace fovea
