#pragma once

#include <memory>
#include <span>

#include "core/random.h"
#include "graph/graph.h"
#include "models/output_stage.h"
#include "train/recipe.h"
#include "train/sample.h"
#include "train/schedule.h"

namespace fovea {

// A network in training, with its optimiser (AdamW). This header keeps LibTorch from the loop.
class Learner {
 public:
  // `state` is the graph's starting weights, or what state() gave.
  Learner(const Recipe& recipe, const Graph& graph, const Weights& state, int threads);

  // Takes one step, and returns the batch's information gain over uniform before it, in bits.
  double learn(std::span<const Sample> samples, const Rates& rates, Random& random);

  [[nodiscard]] Map logits(const Rgb& input) const;
  [[nodiscard]] OutputStage output_stage() const;
  [[nodiscard]] Weights weights() const;  // The graph's.
  [[nodiscard]] Weights state() const;    // Those, each set's output stage, and the optimiser's.
  [[nodiscard]] Precision precision() const;

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace fovea
