// Training by a recipe, as `fovea train` does it. This is in a library of its own, which links
// LibTorch and is not installed.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "fovea/device.h"
#include "fovea/precision.h"

namespace FOVEA_API fovea {

struct ValidationScore {
  std::string data;
  double nss = 0;
};

struct TrainStep {
  int step = 0;   // How many have been taken,
  int steps = 0;  // of so many.
  std::string stage;
  double loss = 0;
  std::vector<ValidationScore> scores = {};  // If this step was validated.
};

struct TrainOptions {
  // Its .checkpoint, .log.csv and .curves.svg go beside it.
  std::filesystem::path model;
  std::filesystem::path data_root = ".";  // It holds the recipe's data sets.
  std::string backbone = {};              // As in PredictorOptions.
  int steps = 0;                          // The step to stop at. 0 for the recipe's end.
  bool resume = false;
  Device device = Device::automatic;
  int threads = 0;       // 0 for this process's part of the machine's cores.
  double cache_gb = 20;  // For cached features and teachers' labels.
  std::function<void(const TrainStep&)> on_step = [](const TrainStep&) {};
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
};

struct TrainSummary {
  bool is_root = true;  // Of several processes, only the root reports steps and writes files.
  int steps = 0;
  int best_step = 0;
  std::vector<ValidationScore> scores = {};  // At that step.
  Precision precision = Precision::fp32;
  Device device = Device::cpu;
  std::optional<double> int8_loss = {};  // In NSS, if int8 was tried.
  bool keeps_int8 = false;
};

// Under mpirun or srun, the processes train together, so call it once. Throws Error.
TrainSummary train_by_recipe(const std::filesystem::path& file, const TrainOptions& options);

// Scores are NSS on the pictures that were held out.
struct FineTuning {
  TrainSummary training;
  int pictures = 0;  // That were learned from.
  int held_out = 0;
  double before = 0;
  double after = 0;

  // If not, the file that is written predicts just as the model did.
  [[nodiscard]] bool helps() const { return after > before; }
};

// Trains a model, by its name or its file, further on the data set `study`, with no recipe. It
// ignores `data_root`. Throws Error.
FineTuning fine_tune(const std::string& model, const std::filesystem::path& study,
                     const TrainOptions& options);

}  // namespace FOVEA_API fovea
