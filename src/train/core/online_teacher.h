// A teacher that labels each batch of augmented views, on the learner's device (Beyer et al. 2022).
#pragma once

#include <span>

#include "model/model.h"
#include "train/core/batch.h"
#include "train/core/recipe.h"

namespace fovea {

class OnlineTeacher {
 public:
  OnlineTeacher(const Model& model, const at::TensorOptions& options);

  // Fills in the densities, and the heads that are not known.
  void label(std::span<const Sample> samples, const Recipe& recipe, SoftTargets& targets) const;

 private:
  Graph graph_;
  Normalisation normalisation_;
  OutputStage output_;
  at::TensorOptions options_;
  TorchWeights weights_;
};

}  // namespace fovea
