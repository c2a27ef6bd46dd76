// Fitting the classical methods to gaze of one's own.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fovea/dataset.h"
#include "fovea/model_info.h"

namespace FOVEA_API fovea {

struct FitOptions {
  std::filesystem::path model;  // The file to write. It ends in .safetensors.
  int threads = 0;              // 0 for every core.
};

// Learns the few numbers of aim, judd or centre from `data`. Throws Error.
void fit_method(const std::string& name, const std::vector<Dataset>& data,
                const FitOptions& options);

}  // namespace FOVEA_API fovea
