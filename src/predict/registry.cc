#include "predict/registry.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/fail.h"
#include "classical/methods.h"
#include "fovea/model_info.h"
#include "networks/architectures.h"
#include "predict/bundled.h"
#include "predict/hub.h"
#include "predict/weight_files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

struct Entry {
  enum class Source : std::uint8_t { bundled, data_file, no_weights };
  std::string_view name;
  std::string_view description;
  Source source;  // Of its weights.
};
using Source = Entry::Source;

const std::vector<Entry>& entries() {
  static const std::vector<Entry> all = [] {
    std::vector<Entry> list = {
        {"default", "Small and fast. Built in, so it works offline.", Source::bundled},
        {"best", "The most accurate. Downloads its DINOv2 backbone once.", Source::bundled}};
    for (const Architecture& network : architectures()) {
      if (network.is_published()) list.push_back({network.name, network.paper, Source::data_file});
    }
    for (const classical::MethodEntry& method : classical::methods())
      list.push_back(
          {method.name, method.description, method.learns ? Source::bundled : Source::no_weights});
    return list;
  }();
  return all;
}

const Entry* find_entry(std::string_view name) {
  const auto found = std::ranges::find(entries(), name, &Entry::name);
  return found == entries().end() ? nullptr : &*found;
}

std::string describe(const Entry& entry) {
  if (entry.source != Source::data_file) return std::string(entry.description);
  const bool is_users = fs::exists(trained_file(entry.name));
  return message(is_users ? "Your own training of " : "Our retraining of ", entry.description);
}

Model load_named(const Entry& entry) {
  const std::string name(entry.name);
  if (entry.source == Source::no_weights) return {.method = name};
  if (entry.source == Source::data_file) {
    if (const fs::path file = find_weights_file(name); !file.empty())
      return decode_model(read_safetensors(file), file);
    fail(ErrorCode::not_found, name,
         " has no weights: this fovea was installed without share/fovea/weights/", name,
         ".safetensors. Install it again, or train recipes/", name, ".toml and save the model as ",
         trained_file(name), '.');
  }
  if (bundled_model(name).empty()) {
    const std::string recipe =
        classical::find_method(name) != nullptr ? "`make classical`" : "recipes/" + name + ".toml";
    fail(ErrorCode::not_found, "this fovea was built without models/", name,
         ".safetensors. Make that by ", recipe, " and build again, or give ", option("model"),
         " a model file.");
  }
  return decode_model(bundled_model(name), name);
}

void describe_weights(const Model& model, ModelInfo& info) {
  info.ready = !model.backbone || is_downloaded(model.backbone->name);
  info.training = model.provenance.describe_data();
}

ModelInfo inspect(const Entry& entry) {
  ModelInfo info{std::string(entry.name), describe(entry)};
  if (entry.source == Source::data_file) {
    info.parameters = build_network(entry.name).graph.learned_parameter_count();
    info.file = trained_file(entry.name);
    info.user_trained = fs::exists(info.file);
    try {
      if (const fs::path file = find_weights_file(entry.name); !file.empty())
        describe_weights(read_model_header(file), info);
    } catch (const Error&) {  // Using the model gives the cause, and the others are still listed.
      info.training = "Its file cannot be read.";
    }
  } else if (entry.source == Source::no_weights || !bundled_model(entry.name).empty()) {
    const Model model = load_named(entry);
    info.parameters = model.parameter_count();
    describe_weights(model, info);
  }
  return info;
}

Model load_file(const std::string& file) {
  if (!fs::exists(file)) {
    fail(ErrorCode::not_found, file,
         ": no model has this name or path. `fovea models` lists the names.");
  }
  return decode_model(read_safetensors(file), file);
}

}  // namespace

Model load_model(const std::string& name_or_file, const std::string& backbone) {
  const Entry* entry = find_entry(name_or_file);
  Model model = entry != nullptr ? load_named(*entry) : load_file(name_or_file);
  if (model.backbone) {
    const std::string source = backbone.empty() ? model.backbone->name : as_local_path(backbone);
    Weights pretrained;
    load_backbone(model.graph, read_pretrained(source, model.backbone->sha256).view(), source,
                  pretrained);
    model.weights.merge(pretrained);  // Those of the file stay.
  }
  return model;
}

std::string describe_retraining(const std::string& name, const Model& model) {
  const Entry* entry = find_entry(name);
  if (entry == nullptr || entry->source != Source::data_file) return {};
  return message(describe(*entry), " These are not its authors' weights. ",
                 model.provenance.describe_data());
}

std::vector<ModelInfo> list_models() {
  std::vector<ModelInfo> models;
  std::ranges::transform(entries(), std::back_inserter(models), inspect);
  return models;
}

}  // namespace fovea
