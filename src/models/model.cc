#include "models/model.h"

#include <cstddef>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "graph/graph_json.h"
#include "models/backbone.h"
#include "models/stage_json.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Provenance::DataSet, name, images)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pretrained, name, sha256)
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

std::string peaks_name(NodeId map) { return message("int8.peaks.", map); }
std::string means_name(NodeId map) { return message("int8.means.", map); }

Calibration take_calibration(const Graph& graph, Weights& tensors) {
  Calibration calibration;
  for (const NodeId map : stored_maps(graph)) {
    if (!tensors.contains(peaks_name(map))) continue;
    const auto take = [&](const std::string& name) {
      std::vector<float> values = find_weight(tensors, name, {graph.channels(map)}).values;
      tensors.erase(name);
      return values;
    };
    calibration[map] = {take(peaks_name(map)), take(means_name(map))};
  }
  return calibration;
}

bool is_in_file(const Model& model, const std::string& weight) {
  return !model.backbone || !weight.starts_with(kBackbonePrefix);
}

void check_network(const Model& model) {
  if (model.graph.channels(Graph::kInput) != 3 ||
      model.graph.channels(model.graph.output()) != model.output.logits_a_cell()) {
    fail(ErrorCode::corrupt, "its graph does not lead from three channels to ",
         model.output.logits_a_cell());
  }
  if (model.backbone && (!is_hub_name(model.backbone->name) || model.backbone->sha256.empty())) {
    fail(ErrorCode::corrupt, "its backbone is not a name on the hub with a hash");
  }
  std::vector<Parameter> parameters = model.graph.parameters();
  std::erase_if(parameters, [&](const Parameter& p) { return !is_in_file(model, p.name); });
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
  model.checksum = file.metadata[kChecksumKey];
  parse_model_json(file.metadata["provenance"]).get_to(model.provenance);
  if (model.method = file.metadata["method"]; !model.method.empty()) {
    model.weights = std::move(file.tensors);
    return model;
  }
  parse_model_json(file.metadata["input"]).get_to(model.input);
  parse_model_json(file.metadata["output"]).get_to(model.output);
  model.graph = graph_from_json(parse_model_json(file.metadata["graph"]));
  model.output.centre_bias = take_centre_bias(file.tensors);
  model.calibration = take_calibration(model.graph, file.tensors);
  if (file.metadata.contains("backbone"))
    model.backbone = parse_model_json(file.metadata["backbone"]).get<Pretrained>();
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

void check_model_path(const std::filesystem::path& file) {
  if (!file.has_filename() || std::filesystem::is_directory(file)) {
    fail(ErrorCode::invalid_argument, file, ": is a folder. Name the model's file.");
  }
  const std::string head = std::filesystem::exists(file) ? read_file(file, kSafetensorsHead) : "";
  if (!head.empty() && !is_safetensors(head)) {
    fail(ErrorCode::invalid_argument, file, ": exists, and is not a model. Give another name.");
  }
}

std::string encode_model(const Model& model, Storage storage) {
  TensorFile file{.metadata = {{"format", kFormat},
                               {kVersionKey, std::to_string(kModelFormatVersion)},
                               {"provenance", json(model.provenance).dump()}},
                  .tensors = {}};
  for (const auto& [name, tensor] : model.weights) {
    if (is_in_file(model, name)) file.tensors[name] = tensor;
  }
  for (const auto& [map, own] : model.calibration) {
    file.tensors[peaks_name(map)] = {{std::ssize(own.peaks)}, own.peaks};
    file.tensors[means_name(map)] = {{std::ssize(own.means)}, own.means};
  }
  if (model.backbone) file.metadata["backbone"] = json(*model.backbone).dump();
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
    fail(error.code() == ErrorCode::invalid_argument ? ErrorCode::corrupt : error.code(), name,
         ": ", error.what(), ". ", kRemedy);
  } catch (const json::exception&) {
    fail(ErrorCode::corrupt, name, ": its metadata is incomplete. ", kRemedy);
  }
}

}  // namespace fovea
