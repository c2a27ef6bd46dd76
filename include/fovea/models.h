#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "fovea/dataset.h"

namespace fovea {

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

struct FitOptions {
  std::filesystem::path model;  // The file to write. It ends in .safetensors.
  int threads = 0;              // 0 for every core.
};

// Learns the few numbers of aim, judd or centre from `data`. Throws Error.
void fit_method(const std::string& name, const std::vector<Dataset>& data,
                const FitOptions& options);

}  // namespace fovea
