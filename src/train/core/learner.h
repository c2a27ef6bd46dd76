// A network's trainable state in LibTorch, and one step of training. Its header shows no LibTorch
// type.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "base/random.h"
#include "fovea/device.h"
#include "graph/calibration.h"
#include "model/model.h"
#include "networks/network.h"
#include "train/core/process_group.h"
#include "train/core/recipe.h"
#include "train/core/sample.h"
#include "train/core/schedule.h"

namespace fovea {

// Never `automatic`. Throws Error for cuda where there is none.
Device resolve(Device device);

struct Hardware {
  Device device = Device::cpu;
  int threads = 1;
  ProcessGroup group = {};
};

class Learner {
 public:
  // `state` is the starting weights, or what state() gave. `salient_fraction` sets the weights
  // of two classes: see losses.h. `teacher` is an online one.
  Learner(const Recipe& recipe, const Network& network, const Weights& state,
          double salient_fraction, const Hardware& hardware, const std::optional<Model>& teacher);

  // The whole group's means before the step.
  struct Measures {
    double loss;
    double score;  // Bits gained over uniform for a density, or else pixel accuracy.
  };
  // `samples` are this process's part of the batch, and may be none.
  Measures learn(std::span<const Sample> samples, const LearningRates& rates, Random& random);

  // Runs the graph with `weights`, in the precision of training. The function gives [height, width,
  // classes], from what the graph reads, or from its features if there are any.
  [[nodiscard]] std::function<Tensor(const Sample&)> forward(const Weights& weights) const;
  // What int8 needs to know of the graph's maps with these weights.
  [[nodiscard]] Calibration calibrate(const Weights& weights, int count,
                                      const std::function<Rgb(int)>& picture) const;
  [[nodiscard]] OutputStage output_stage() const;
  [[nodiscard]] Weights weights() const;  // The graph's, and their factors.
  [[nodiscard]] Weights state() const;    // Those, each set's output stage, and the optimiser's.
  [[nodiscard]] Precision precision() const;

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace fovea
