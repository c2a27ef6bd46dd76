// Draws the samples of each step.
#pragma once

#include <array>
#include <vector>

#include "train/core/sample.h"
#include "train/core/schedule.h"
#include "train/core/training.h"

namespace fovea {

// All the arguments outlive this.
class Sampler {
 public:
  Sampler(const Recipe& recipe, const TrainingData& data, const TrainingOptions& options,
          const Network& network, const FeatureSource& features, int threads);

  struct Batch {
    std::vector<Sample> samples;  // This process's part.
    Random random;                // For its dropout.
  };
  // Steps count from 0, and must come in order.
  Batch draw(int step);

 private:
  // What one picture of a batch gives to learn from: itself, or patches of it.
  std::vector<Sample> draw_samples(ExampleId id, const Recipe::Stage& stage, bool with_degraded,
                                   Random& random) const;
  [[nodiscard]] Example draw_cutmix(ExampleId id, Size size, Random& random) const;

  const Recipe& recipe_;
  const TrainingData& data_;
  const TrainingOptions& options_;
  const Network& network_;
  const FeatureSource& features_;
  int threads_;
  Batches batches_;
  // What CutMix pastes: [0] on real pictures, and [1] on synthetic ones.
  std::array<std::vector<const Example*>, 2> pieces_;
};

}  // namespace fovea
