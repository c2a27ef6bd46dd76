#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "graph/safetensors.h"
#include "models/input_stage.h"
#include "models/output_stage.h"

namespace fovea {

// Where a model came from.
struct Provenance {
  struct DataSet {
    std::string name;
    int images = 0;
  };
  std::string recipe;  // Its whole text.
  std::vector<DataSet> data;
  int step = 0;  // The step of training that gave these weights.
};

// All that a model file holds: see docs/model-files.md.
struct Model {
  InputStage input = {};
  Graph graph{};  // From an RGB picture to logits.
  Weights weights = {};
  OutputStage output = {};
  Provenance provenance = {};
  std::string method = {};  // A classical one's name. It has no graph and no stages.

  [[nodiscard]] std::int64_t parameter_count() const;
};

inline constexpr int kModelFormatVersion = 1;

std::string encode_model(const Model& model, Storage storage);

// Checks every name, shape and value. Errors call the file `name`.
Model decode_model(std::string_view bytes, const std::string& name);

}  // namespace fovea
