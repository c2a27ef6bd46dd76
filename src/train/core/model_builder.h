// Validates a run's weights, and assembles the model to write.
#pragma once

#include "model/model.h"
#include "train/core/training.h"
#include "train/core/validation.h"

namespace fovea {

// Turns a run's weights into the model that is served, and scores them as that: rounded as the file
// rounds them, and in int8 if they are calibrated. Every process of the group must call a method at
// the same point. All the arguments outlive this.
class ModelBuilder {
 public:
  ModelBuilder(const Recipe& recipe, const TrainingData& data, const TrainingOptions& options,
               const Learner& learner, const FeatureSource& features, int threads)
      : recipe_(recipe),
        data_(data),
        options_(options),
        learner_(learner),
        features_(features),
        threads_(threads) {}

  // The learner's weights as they stand after `step`.
  [[nodiscard]] Best validate(int step) const;
  // The model to write. It fills in the summary's scores.
  [[nodiscard]] Model finish(const Best& best, TrainingSummary& summary) const;

 private:
  [[nodiscard]] Model assemble(const Best& best) const;
  [[nodiscard]] Provenance provenance(int step) const;
  [[nodiscard]] Forward in_floats(const Model& model) const;
  [[nodiscard]] bool serves_int8(const Model& model) const;
  [[nodiscard]] Forward as_served(const Model& model) const;
  void set_threshold(Model& model) const;
  void check_int8(Model& model, TrainingSummary& summary) const;

  const Recipe& recipe_;
  const TrainingData& data_;
  const TrainingOptions& options_;
  const Learner& learner_;
  const FeatureSource& features_;
  int threads_;
};

}  // namespace fovea
