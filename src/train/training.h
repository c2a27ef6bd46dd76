#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "graph/graph.h"
#include "train/checkpoint.h"
#include "train/gaze_set.h"
#include "train/learner.h"
#include "train/recipe.h"

namespace fovea {

struct TrainingData {
  std::vector<GazeSet> train;       // One for each of the recipe's data.
  std::vector<GazeSet> validation;  // One for each of its validation sets. All have fixations.
};

// Network::features of what the graph reads. Several threads call it at once.
using FeatureSource = std::function<std::vector<Tensor>(const Rgb&)>;

struct TrainingOptions {
  std::filesystem::path model;  // MODEL.checkpoint goes beside it.
  // The step to stop at. Past the recipe's end, its last stage grows. 0 for the recipe's end.
  int steps = 0;
  bool resume = false;
  int threads = 0;  // 0 for this process's share of the machine's cores.
  Device device = Device::automatic;
  // Each process takes the recipe's batch, and only the leader calls the functions below.
  Team team = {};
  // Puts pretrained weights in place of random ones. A resumed run does not call it.
  std::function<void(const Graph&, Weights&)> pretrain = {};
  // For a frozen backbone. Without it, LibTorch computes the features anew in every step.
  std::function<FeatureSource(const Network&, const Weights&)> keep_features = {};
  std::function<void(const LogRow& row, int steps)> on_step = {};
  std::function<void(const std::vector<LogRow>& log)> on_checkpoint = {};
};

struct TrainingSummary {
  int steps = 0;
  int best_step = 0;
  std::vector<double> nss;  // The best weights', on each validation set.
  Precision precision = Precision::fp32;
  Device device = Device::cpu;
};

// Trains, and at the end writes the model that validated best. On one CPU with one number of
// threads, the file is the same to the bit however often the run was stopped and resumed.
TrainingSummary train(Recipe recipe, const TrainingData& data, const TrainingOptions& options);

}  // namespace fovea
