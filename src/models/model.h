#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "graph/quantisation.h"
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

// Weights that others published, on the Hugging Face hub.
struct Pretrained {
  std::string name;
  std::string sha256;
};

// All that a model file holds: see docs/model-files.md.
struct Model {
  InputStage input = {};
  Graph graph{};  // From an RGB picture to logits.
  Weights weights = {};
  OutputStage output = {};
  Provenance provenance = {};
  std::string method = {};       // A classical one's name. It has no graph and no stages.
  std::string checksum = {};     // Of the file that it was read from.
  Calibration calibration = {};  // Empty unless it is calibrated for int8.
  // If it has one, the file leaves out the backbone's weights, and load_model() fetches them.
  std::optional<Pretrained> backbone = {};

  [[nodiscard]] std::int64_t parameter_count() const;
  [[nodiscard]] bool gives_densities() const {
    return method.empty() && output.kind == OutputKind::density;
  }
};

inline constexpr int kModelFormatVersion = 2;

// Throws Error if writing a model there could not be meant: it is a folder, or a file of another
// kind.
void check_model_path(const std::filesystem::path& file);

std::string encode_model(const Model& model, Storage storage);

// Checks every name, shape and value. Errors call the file `name`.
Model decode_model(std::string_view bytes, const std::string& name);

}  // namespace fovea
