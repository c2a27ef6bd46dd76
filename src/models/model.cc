#include "models/model.h"

#include <cstddef>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/fail.h"
#include "graph/graph_json.h"
#include "models/stage_json.h"

namespace fovea {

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
  if (model.graph.channels(Graph::kInput) != 3 ||
      model.graph.channels(model.graph.output()) != model.output.logits_a_cell()) {
    fail(ErrorCode::corrupt, "its graph does not lead from three channels to ",
         model.output.logits_a_cell());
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
  json::parse(file.metadata["provenance"]).get_to(model.provenance);
  if (model.method = file.metadata["method"]; !model.method.empty()) {
    model.weights = std::move(file.tensors);
    return model;
  }
  json::parse(file.metadata["input"]).get_to(model.input);
  json::parse(file.metadata["output"]).get_to(model.output);
  model.graph = graph_from_json(json::parse(file.metadata["graph"]));
  model.output.centre_bias = take_centre_bias(file.tensors);
  model.weights = std::move(file.tensors);
  model.input.validate();
  model.output.validate();
  check_network(model);
  return model;
}

}  // namespace

std::int64_t Model::parameter_count() const {
  if (method.empty()) return graph.learned_parameter_count();
  std::int64_t count = 0;
  for (const auto& [name, tensor] : weights) count += element_count(tensor.shape);
  return count;
}

std::string encode_model(const Model& model, Storage storage) {
  TensorFile file{.metadata = {{"format", kFormat},
                               {kVersionKey, std::to_string(kModelFormatVersion)},
                               {"provenance", json(model.provenance).dump()}},
                  .tensors = model.weights};
  if (model.method.empty()) {
    file.metadata.insert({{"graph", graph_to_json(model.graph).dump()},
                          {"input", json(model.input).dump()},
                          {"output", json(model.output).dump()}});
    file.tensors[kCentreBias] = to_tensor(model.output.centre_bias);
  } else {
    file.metadata["method"] = model.method;
  }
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
