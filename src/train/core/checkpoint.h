// The state of a run, and its file.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "imgproc/tensor.h"
#include "model/input_stage.h"
#include "model/output_stage.h"

namespace fovea {

// One line of the log.
struct LogRow {
  int step = 0;  // How many have been taken.
  std::string stage;
  double loss = 0;
  double score = 0;  // The batch's: bits gained over uniform for a density, or else pixel accuracy.
  std::vector<double> nss;  // On each validation set, if this step was validated.
};

// The weights with the highest validation score so far.
struct Best {
  int step = 0;
  std::vector<double> nss;
  Weights weights;
  OutputStage output;
};

// All that a run needs to go on as if it had never stopped: see docs/model-files.md.
struct Checkpoint {
  std::string settings;                        // The recipe's.
  std::string data;                            // Changes if the gaze data does.
  std::map<std::string, std::string> digests;  // TrainingData's.
  std::optional<Normalisation> normalisation;  // The backbone's, in place of the recipe's.
  bool ended = false;  // Whether the run wrote its model after the recipe's last step.
  std::vector<LogRow> log;
  Weights state;
  std::optional<Best> best;
};

std::string encode_checkpoint(const Checkpoint& checkpoint);
Checkpoint decode_checkpoint(std::string_view bytes, const std::filesystem::path& file);

}  // namespace fovea
