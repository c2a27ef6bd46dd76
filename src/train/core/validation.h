// Measures a model in training on whole pictures, as prediction would see them.
#pragma once

#include <functional>
#include <vector>

#include "model/model.h"
#include "train/core/gaze_set.h"
#include "train/core/process_group.h"

namespace fovea {

// A graph, with its weights, on some backend.
struct Forward {
  std::function<Tensor(const Rgb&)> logits;  // [height, width, classes], of what the graph reads.
  int threads = 1;                           // How many may call it at once.
};

// Every process of the group must call these at the same point. They share out the pictures.

// The mean NSS of each set's pictures, which all have fixations.
std::vector<double> mean_nss(const Model& model, const Forward& forward,
                             const std::vector<GazeSet>& sets, const ProcessGroup& group);

// The OutputStage::threshold whose masks have the highest mean salient IoU on `pictures`.
double choose_threshold(const Model& model, const Forward& forward, const GazeSet& pictures,
                        const ProcessGroup& group);

// About `count` pictures that are `wanted`: as many from each set, and spread evenly over it.
GazeSet subsample(const std::vector<GazeSet>& sets, std::size_t count,
                  const std::function<bool(const Example&)>& wanted);

}  // namespace fovea
