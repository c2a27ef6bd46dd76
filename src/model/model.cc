#include "model/model.h"

#include <algorithm>
#include <cstddef>
#include <functional>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/fail.h"
#include "graph/graph_json.h"
#include "graph/low_rank.h"
#include "graph/weights.h"
#include "io/files.h"
#include "model/stage_json.h"

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Pretrained, name, sha256)

namespace {

using nlohmann::json;

constexpr const char* kFormat = "fovea-model";
constexpr const char* kPictures = "provenance.pictures";

void store_provenance(const Provenance& provenance, TensorFile& file) {
  json out = {{"recipe", provenance.recipe}, {"data", json::array()}, {"step", provenance.step}};
  for (const auto& [name, images, gaze] : provenance.data) {
    json& set = out["data"].emplace_back(json{{"name", name}, {"images", images}});
    if (!gaze) set["gaze"] = false;
  }
  if (!provenance.teacher.empty()) out["teacher"] = provenance.teacher;
  const auto& [hashes, complete] = provenance.pictures;
  if (complete) out["all_pictures"] = true;
  file.metadata["provenance"] = out.dump();
  if (hashes.empty()) return;
  file.blobs[kPictures].assign(reinterpret_cast<const char*>(hashes.data()),
                               hashes.size() * sizeof(PerceptualHash));
}

Provenance load_provenance(TensorFile& file) {
  const json in = parse_model_json(file.metadata["provenance"]);
  Provenance provenance{in.at("recipe"), {}, in.at("step"), in.value("teacher", "")};
  for (const json& set : in.at("data"))
    provenance.data.push_back({set.at("name"), set.at("images"), set.value("gaze", true)});
  provenance.pictures.complete = in.value("all_pictures", false);
  const std::string& bytes = file.blobs[kPictures];
  if (bytes.size() % sizeof(PerceptualHash) != 0)
    fail(ErrorCode::corrupt, "its tensor ", kPictures, " does not hold whole hashes");
  provenance.pictures.hashes.resize(bytes.size() / sizeof(PerceptualHash));
  std::ranges::copy(bytes, reinterpret_cast<char*>(provenance.pictures.hashes.data()));
  return provenance;
}

void store_stages(const Model& model, TensorFile& file) {
  file.metadata["input"] = json(model.input).dump();
  file.metadata["output"] = json(model.output).dump();
  store_biases(model.output, file.tensors);
}

void load_stages(TensorFile& file, Model& model) {
  parse_model_json(file.metadata["input"]).get_to(model.input);
  parse_model_json(file.metadata["output"]).get_to(model.output);
  take_biases(file.tensors, model.output);
}

std::string abs_max_name(NodeId map) { return message("int8.peaks.", map); }
std::string mean_name(NodeId map) { return message("int8.means.", map); }

Calibration take_calibration(const Graph& graph, Weights& tensors) {
  Calibration calibration;
  for (const NodeId map : layer_outputs(graph)) {
    if (!tensors.contains(abs_max_name(map))) continue;
    const auto take = [&](const std::string& name) {
      std::vector<float> values = find_weight(tensors, name, {graph.channels(map)}).values;
      tensors.erase(name);
      return values;
    };
    calibration[map] = {take(abs_max_name(map)), take(mean_name(map))};
  }
  return calibration;
}

bool is_in_file(const Model& model, const std::string& weight) {
  return !model.backbone || !model.backbone->supplies(weight);
}

// A small file of factors could stand for vast kernels. Those may be as large as a file could be.
void check_merged_size(const Model& model) {
  double bytes = 0;
  for (const Node& node : model.graph.nodes()) {
    if (!node.is<op::Conv>() || !model.weights.contains(FactorNames(node.name).core)) continue;
    const int side = node.as<op::Conv>().window.kernel;
    bytes += 4.0 * node.channels * model.graph.channels(node.inputs[0]) * side * side;
  }
  if (bytes > static_cast<double>(limits::kModel.bytes)) {
    fail(ErrorCode::too_large, "its factors stand for more than ",
         limits::kModel.bytes / limits::kGigabyte, " GB of weights");
  }
}

void check_network(const Model& model) {
  check_merged_size(model);
  if (model.graph.channels(Graph::kInput) != 3 ||
      model.graph.channels(model.graph.output()) != model.output.logits_a_cell()) {
    fail(ErrorCode::corrupt, "its graph does not lead from three channels to ",
         model.output.logits_a_cell());
  }
  if (model.backbone && (!is_hub_name(model.backbone->name) || model.backbone->sha256.empty())) {
    fail(ErrorCode::corrupt, "its backbone is not a name on the hub with a hash");
  }
  std::vector<Parameter> parameters = stored_parameters(model.graph, model.weights);
  std::erase_if(parameters, [&](const Parameter& p) { return !is_in_file(model, p.name); });
  for (const Parameter& parameter : parameters) {
    find_weight(model.weights, parameter.name, parameter.shape);
  }
  if (parameters.size() != model.weights.size()) {
    fail(ErrorCode::corrupt, "it has tensors that its graph does not use");
  }
}

Model decode_header(TensorFile& file) {
  if (file.metadata["format"] != kFormat) {
    fail(ErrorCode::unsupported_format, "it is a safetensors file, but not a fovea model");
  }
  if (!file.metadata.contains(kChecksumKey)) fail(ErrorCode::corrupt, "it has no checksum");

  Model model;
  model.checksum = file.metadata[kChecksumKey];
  model.provenance = load_provenance(file);
  if (file.metadata.contains("backbone")) {
    Pretrained backbone = parse_model_json(file.metadata["backbone"]);
    for (const auto& [name, tensor] : file.tensors) {
      if (name.starts_with(kBackbonePrefix)) backbone.tuned.insert(name);
    }
    model.backbone = std::move(backbone);
  }
  return model;
}

Model decode(TensorFile file) {
  Model model = decode_header(file);
  if (model.method = file.metadata["method"]; !model.method.empty()) {
    model.weights = std::move(file.tensors);
    return model;
  }
  load_stages(file, model);
  model.graph = graph_from_json(parse_model_json(file.metadata["graph"]));
  model.calibration = take_calibration(model.graph, file.tensors);
  model.weights = std::move(file.tensors);
  model.input.validate();
  model.output.validate();
  check_network(model);
  return model;
}

Model with_file_name_in_errors(const std::string& name, const std::function<Model()>& read) {
  constexpr const char* kRemedy = "Give a whole file, as `fovea train` wrote it.";
  try {
    return read();
  } catch (const LaterVersion& error) {
    fail(error.code(), name, ": ", error.what(), ". Upgrade fovea to use it.");
  } catch (const Error& error) {
    fail(error.code() == ErrorCode::invalid_argument ? ErrorCode::corrupt : error.code(), name,
         ": ", error.what(), ". ", kRemedy);
  } catch (const json::exception&) {
    fail(ErrorCode::corrupt, name, ": its metadata is incomplete. ", kRemedy);
  }
}

}  // namespace

std::int64_t Model::parameter_count() const {
  if (method.empty()) return graph.learned_parameter_count() + parameters_left_out;
  std::int64_t count = 0;
  for (const auto& [name, tensor] : weights) count += element_count(tensor.shape);
  return count;
}

void check_model_path(const std::filesystem::path& file, const std::filesystem::path& source) {
  if (std::error_code missing; std::filesystem::equivalent(file, source, missing)) {
    fail(ErrorCode::invalid_argument, file,
         ": is the model to start from. Give the new one another name.");
  }
  if (!file.has_filename() || std::filesystem::is_directory(file)) {
    fail(ErrorCode::invalid_argument, file, ": is a folder. Name the model's file.");
  }
  const std::string head = std::filesystem::exists(file) ? read_file(file, kSafetensorsHead) : "";
  if (!head.empty() && !is_safetensors(head)) {
    fail(ErrorCode::invalid_argument, file, ": exists, and is not a model. Give another name.");
  }
}

std::string encode_model(const Model& model, Storage storage) {
  // Only what needs version 4 gets it. Checkpoints know their teacher by a hash of these bytes.
  const bool needs_4 = model.output.has_heads || !model.output.mixed_biases.values.empty();
  TensorFile file{.metadata = {{"format", kFormat}, {kVersionKey, needs_4 ? "4" : "3"}},
                  .tensors = {}};
  store_provenance(model.provenance, file);
  for (const auto& [name, tensor] : model.weights) {
    if (is_in_file(model, name)) file.tensors[name] = tensor;
  }
  for (const auto& [map, own] : model.calibration) {
    file.tensors[abs_max_name(map)] = {{std::ssize(own.abs_max)}, own.abs_max};
    file.tensors[mean_name(map)] = {{std::ssize(own.mean)}, own.mean};
  }
  if (model.backbone) file.metadata["backbone"] = json(*model.backbone).dump();
  if (model.method.empty()) {
    file.metadata["graph"] = graph_to_json(model.graph).dump();
    store_stages(model, file);
  } else {
    file.metadata["method"] = model.method;
  }
  return encode_safetensors(file, storage);
}

std::string encode_model_exactly(const Model& model) {
  const auto fits = [](float value) {
    return static_cast<float>(static_cast<_Float16>(value)) == value;
  };
  for (const auto& [name, tensor] : model.weights) {
    if (is_in_file(model, name) && tensor.shape.size() == 4 &&
        !std::ranges::all_of(tensor.values, fits)) {
      return encode_model(model, Storage::fp32);
    }
  }
  return encode_model(model, Storage::fp16);
}

Model decode_model(std::string_view bytes, const std::string& name) {
  return with_file_name_in_errors(
      name, [&] { return decode(decode_safetensors(bytes, kModelFormatVersion)); });
}

std::string encode_stages(const Model& model) {
  TensorFile file{.metadata = {{"model", model.checksum},
                               {"parameters", std::to_string(model.parameter_count())}},
                  .tensors = {}};
  store_provenance(model.provenance, file);
  store_stages(model, file);
  return encode_safetensors(file, Storage::fp32, Checksum::none);
}

Model decode_stages(std::string_view bytes) {
  TensorFile file = decode_safetensors(bytes);
  Model model{.provenance = load_provenance(file),
              .checksum = file.metadata["model"],
              .parameters_left_out = std::stoll(file.metadata["parameters"])};
  load_stages(file, model);
  return model;
}

Model read_model_header(const std::filesystem::path& file) {
  const std::string header = read_safetensors_header(file);
  return with_file_name_in_errors(file, [&] {
    TensorFile metadata{decode_safetensors_metadata(header, kModelFormatVersion), {}};
    return decode_header(metadata);
  });
}

}  // namespace fovea
