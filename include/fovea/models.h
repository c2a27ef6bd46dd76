#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fovea {

struct ModelInfo {
  std::string name;
  std::string description;
  std::int64_t parameters = 0;  // Learned ones: a batch norm's statistics do not count.
  bool ready = false;           // Whether it can predict now, with no training or download.
};

// The models that Predictor knows by name.
std::vector<ModelInfo> list_models();

}  // namespace fovea
