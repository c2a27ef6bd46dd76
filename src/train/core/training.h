// The training loop: its data, options and summary.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "backends/backend.h"
#include "graph/graph.h"
#include "model/model.h"
#include "train/core/checkpoint.h"
#include "train/core/gaze_set.h"
#include "train/core/learner.h"
#include "train/core/recipe.h"

namespace fovea {

struct TrainingData {
  std::vector<GazeSet> train;       // One for each of the recipe's data.
  std::vector<GazeSet> validation;  // One for each of its validation_names().
  Map centre_bias{{1, 1}};          // The teacher's, for a published network: see SampleOptions.
  InputStage teachers_input = {};
  std::optional<Model> online_teacher = {};
  std::function<void(Example&)> attach_teacher = {};  // One that is not online.
  // Hashes of all that the run reads, each by what a message calls it. Resuming compares them.
  std::map<std::string, std::string> digests = {};
  TrainingPictures inherited = {};  // Those of the teacher, the hints and the model it starts from.
};

// Network::features of what the graph reads. Several threads call it at once.
using FeatureSource = std::function<std::vector<Tensor>(const Rgb&)>;

struct HintSource {
  std::vector<int> channels;  // Of each of the teacher's maps, in the order of the recipe's layers.
  FeatureSource features;
};

struct TrainingOptions {
  std::filesystem::path model;  // MODEL.checkpoint goes beside it.
  // The step to stop at. Past the recipe's end, its last stage grows. 0 for the recipe's end.
  int steps = 0;
  bool resume = false;
  int threads = 0;  // 0 for this process's part of the machine's cores.
  Device device = Device::automatic;
  // Each process takes the recipe's batch, and only the root calls the functions below.
  ProcessGroup group = {};
  // Puts pretrained weights in place of random ones, and gives the normalisation that they need, if
  // that is not the recipe's. A resumed run does not call it.
  std::function<std::optional<Normalisation>(const Graph&, Weights&)> pretrain = {};
  Weights start = {};             // Of the model that the recipe starts from, if any,
  OutputStage start_output = {};  // and its output stage.
  // For a frozen backbone on a CPU, if views repeat. Else LibTorch computes them in every step.
  std::function<FeatureSource(const Network&, const Weights&)> cache_features = {};
  HintSource hints = {};  // Needed if the recipe has any.
  // Runs a calibrated model in int8, as prediction does. Without it, validation is in floats.
  const Backend* int8_backend = nullptr;
  Degradation degrade = {};  // Needed for consistency regularisation.
  std::function<void(const LogRow& row, int steps)> on_step = {};
  std::function<void(const std::vector<LogRow>& log)> on_checkpoint = {};
};

struct TrainingSummary {
  int steps = 0;
  int best_step = 0;
  std::vector<double> nss = {};  // The best weights', on each validation set.
  Precision precision = Precision::fp32;
  Device device = Device::cpu;
  // If int8 was tried: the NSS that it loses. Past kMostInt8Loss, the calibration was dropped.
  std::optional<double> int8_loss = {};
};

inline constexpr double kMostInt8Loss = 0.03;

// Trains, and at the end writes the model that validated best. On one CPU with one number of
// threads, the file is the same to the bit however often the run was stopped and resumed.
TrainingSummary train(Recipe recipe, const TrainingData& data, const TrainingOptions& options);

}  // namespace fovea
