#include "models/model.h"

#include <cstddef>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/fail.h"
#include "graph/graph_json.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InputStage, pixels, min_side, max_side, multiple, mean,
                                   deviation)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputStage, blur, gain, refine)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance::DataSet, name, images)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance, recipe, data, step)

namespace {

using nlohmann::json;

constexpr const char* kFormat = "fovea-model";
constexpr const char* kCentreBias = "output.centre_bias";

Map take_centre_bias(Weights& tensors) {
  const auto found = tensors.find(kCentreBias);
  if (found == tensors.end()) fail(ErrorCode::corrupt, "it has no tensor ", kCentreBias);
  Map bias = to_map(find_weight(tensors, kCentreBias, found->second.shape));
  tensors.erase(found);
  return bias;
}

void check_network(const Model& model) {
  if (model.graph.channels(Graph::kInput) != 3 || model.graph.channels(model.graph.output()) != 1) {
    fail(ErrorCode::corrupt, "its graph does not lead from three channels to one");
  }
  const std::vector<Parameter> parameters = model.graph.parameters();
  for (const Parameter& parameter : parameters) {
    find_weight(model.weights, parameter.name, parameter.shape);
  }
  if (parameters.size() != model.weights.size()) {
    fail(ErrorCode::corrupt, "it has tensors that its graph does not use");
  }
}

Model decode(TensorFile file) {
  if (file.metadata["format"] != kFormat) {
    fail(ErrorCode::unsupported_format, "it is a safetensors file, but not a fovea model");
  }
  if (!file.metadata.contains(kChecksumKey)) fail(ErrorCode::corrupt, "it has no checksum");

  Model model;
  json::parse(file.metadata["input"]).get_to(model.input);
  json::parse(file.metadata["output"]).get_to(model.output);
  json::parse(file.metadata["provenance"]).get_to(model.provenance);
  model.graph = graph_from_json(json::parse(file.metadata["graph"]));
  model.output.centre_bias = take_centre_bias(file.tensors);
  model.weights = std::move(file.tensors);
  model.input.validate();
  model.output.validate();
  check_network(model);
  return model;
}

}  // namespace

std::string encode_model(const Model& model, Storage storage) {
  TensorFile file{.metadata = {{"format", kFormat},
                               {kVersionKey, std::to_string(kModelFormatVersion)},
                               {"graph", graph_to_json(model.graph).dump()},
                               {"input", json(model.input).dump()},
                               {"output", json(model.output).dump()},
                               {"provenance", json(model.provenance).dump()}},
                  .tensors = model.weights};
  file.tensors[kCentreBias] = to_tensor(model.output.centre_bias);
  return encode_safetensors(file, storage);
}

Model decode_model(std::string_view bytes, const std::string& name) {
  constexpr const char* kRemedy = "Give a whole file, as `fovea train` wrote it.";
  try {
    return decode(decode_safetensors(bytes, kModelFormatVersion));
  } catch (const LaterVersion& error) {
    fail(error.code(), name, ": ", error.what(), ". Upgrade fovea to use it.");
  } catch (const Error& error) {
    const bool foreign = error.code() == ErrorCode::unsupported_format;
    fail(foreign ? error.code() : ErrorCode::corrupt, name, ": ", error.what(), ". ", kRemedy);
  } catch (const json::exception&) {
    fail(ErrorCode::corrupt, name, ": its metadata is incomplete. ", kRemedy);
  }
}

}  // namespace fovea
