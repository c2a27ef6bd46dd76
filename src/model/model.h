// A model in memory, and its file: see docs/model-files.md.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/calibration.h"
#include "graph/graph.h"
#include "io/safetensors.h"
#include "model/input_stage.h"
#include "model/output_stage.h"
#include "model/pretrained.h"
#include "model/provenance.h"

namespace fovea {

struct Model {
  InputStage input = {};
  Graph graph{};         // From an RGB picture to logits.
  Weights weights = {};  // The graph's, and any low-rank factors.
  OutputStage output = {};
  Provenance provenance = {};
  std::string method = {};       // A classical one's name. It has no graph and no stages.
  std::string checksum = {};     // Of the file that it was read from.
  Calibration calibration = {};  // Empty unless it is calibrated for int8.
  // If it has one, the file leaves out the backbone's weights, and load_model() fetches them.
  std::optional<Pretrained> backbone = {};
  std::int64_t parameters_left_out = 0;  // By decode_stages().

  [[nodiscard]] std::int64_t parameter_count() const;
  [[nodiscard]] bool gives_densities() const {
    return method.empty() && output.kind == OutputKind::density;
  }
};

inline constexpr int kModelFormatVersion = 4;

// Throws Error if writing a model there could not be meant: it is a folder, or a file of another
// kind, or the `source` that the model is made from.
void check_model_path(const std::filesystem::path& file, const std::filesystem::path& source = {});

std::string encode_model(const Model& model, Storage storage);
// In fp16 if that rounds nothing, and else in fp32.
std::string encode_model_exactly(const Model& model);

// Checks every name, shape and value. Errors call the file `name`.
Model decode_model(std::string_view bytes, const std::string& name);

// All but the graph, its weights and its calibration, for a network that is kept in another form.
// The bytes are for this build alone.
std::string encode_stages(const Model& model);
Model decode_stages(std::string_view bytes);

// Only the provenance, less its pictures, and the backbone, which the file's header gives at once.
Model read_model_header(const std::filesystem::path& file);

}  // namespace fovea
