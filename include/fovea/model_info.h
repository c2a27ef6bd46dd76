// The list of models.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

struct ModelInfo {
  std::string name;
  std::string description;
  std::int64_t parameters = 0;      // Learned ones: a batch norm's statistics do not count.
  bool ready = false;               // Whether it can predict now, with no download.
  std::filesystem::path file = {};  // Where the name looks for weights, if the user trains them.
  bool user_trained = false;        // Whether that file exists, and so takes the place of ours.
  std::string training = {};        // A sentence that names what it learned from, if anything.
};

// The models that Predictor knows by name.
std::vector<ModelInfo> list_models();

}  // namespace FOVEA_API fovea
