#include "predict/registry.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <string_view>

#include "base/fail.h"
#include "base/machine.h"
#include "base/parallel.h"
#include "fovea/image.h"
#include "fovea/models.h"
#include "io/files.h"
#include "net/transfer.h"
#include "networks/backbone.h"
#include "networks/network.h"
#include "predict/bundled.h"
#include "predict/hub.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

struct Entry {
  std::string_view name;
  std::string_view description;
  bool is_published_network = false;
  classical::Method (*method)(const Weights&) = nullptr;
  Weights (*fit)(std::span<const classical::Lesson>, int) = nullptr;

  [[nodiscard]] bool learns() const { return method == nullptr || fit != nullptr; }
};

constexpr auto kEntries = std::to_array<Entry>({
    {"default", "Small and fast. Built in, so it works offline."},
    {"best", "The most accurate. Downloads its DINOv2 backbone once."},
    {"vgg16-fusion", "Ghariba et al. 2019, as their paper describes it.", true},
    {"segnet", "Ghariba et al. 2019, as their code builds it.", true},
    {"dva", "Wang & Shen 2018.", true},
    {"shallownet", "Pan et al. 2016, their shallow network.", true},
    {"deepnet", "Pan et al. 2016, their deep network.", true},
    {"mr-cnn", "Liu et al. 2015.", true},
    {"itti", "Itti, Koch & Niebur 1998.", false, classical::itti},
    {"gbvs", "Harel, Koch & Perona 2006.", false, classical::gbvs},
    {"aim", "Bruce & Tsotsos 2006.", false, classical::aim, classical::fit_aim},
    {"judd", "Judd et al. 2009, without detectors.", false, classical::judd, classical::fit_judd},
    {"spectral-residual", "Hou & Zhang 2007, as in OpenCV.", false, classical::spectral_residual},
    {"centre", "Ignores the picture.", false, classical::centre, classical::fit_centre},
});

const Entry* find_entry(std::string_view name) {
  const auto found = std::ranges::find(kEntries, name, &Entry::name);  // NOLINT(*-qualified-auto)
  return found == kEntries.end() ? nullptr : &*found;
}

fs::path trained_file(std::string_view name) {
  return fs::path(environment("XDG_DATA_HOME", environment("HOME") + "/.local/share")) / "fovea" /
         "models" / message(name, ".safetensors");
}

// Our weights for a published network are data files, in share/fovea/weights beside the folder that
// holds the binary, or beside one above it. Empty if they are not there.
fs::path shipped_file(std::string_view name) {
  for (fs::path folder = this_binary(); folder.has_relative_path();) {
    folder = folder.parent_path();
    std::error_code forbidden;
    if (const fs::path weights = folder / "share/fovea/weights"; fs::exists(weights, forbidden)) {
      const fs::path file = weights / message(name, ".safetensors");
      return fs::exists(file) ? file : fs::path();
    }
  }
  return {};
}

// The user's own training, or else ours. Empty if there is neither.
fs::path weights_file(std::string_view name) {
  return fs::exists(trained_file(name)) ? trained_file(name) : shipped_file(name);
}

std::string describe(const Entry& entry) {
  if (!entry.is_published_network) return std::string(entry.description);
  const bool is_users = fs::exists(trained_file(entry.name));
  return message(is_users ? "Your own training of " : "Our retraining of ", entry.description);
}

// As one word of a shell's command.
std::string for_shell(const std::string& text) {
  if (text.find_first_of(" \t\n\"'\\$`!&|;<>()*?[]{}#~") == std::string::npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

Model load_named(const Entry& entry) {
  const std::string name(entry.name);
  if (!entry.learns()) return {.method = name};
  if (entry.is_published_network) {
    if (const fs::path file = weights_file(name); !file.empty())
      return decode_model(read_safetensors(file), file);
    fail(ErrorCode::not_found, name, " has no weights: this fovea was installed without ",
         "share/fovea/weights/", name, ".safetensors. Install it again, or in its checkout, run ",
         "`fovea train recipes/", name, ".toml -o ", for_shell(trained_file(name)),
         " --data-root DATA`.");
  }
  if (bundled_model(name).empty()) {
    const bool fitted = entry.fit != nullptr;
    fail(ErrorCode::not_found, "this fovea was built without models/", name,
         ".safetensors. Make it with `fovea ",
         fitted ? "fit " + name + " --data DIR" : "train recipes/" + name + ".toml", " -o models/",
         name, ".safetensors` and run make, or give --model FILE.");
  }
  return decode_model(bundled_model(name), name);
}

void describe_weights(const Model& model, ModelInfo& info) {
  info.ready = !model.backbone || is_downloaded(model.backbone->name);
  info.training = model.provenance.describe_data();
}

ModelInfo info_of(const Entry& entry) {
  ModelInfo info{std::string(entry.name), describe(entry)};
  if (entry.is_published_network) {
    info.parameters = published_network(info.name).graph.learned_parameter_count();
    info.file = trained_file(entry.name);
    info.user_trained = fs::exists(info.file);
    try {
      if (const fs::path file = weights_file(entry.name); !file.empty())
        describe_weights(read_model_header(file), info);
    } catch (const Error&) {  // Using the model gives the cause, and the others are still listed.
      info.training = "Its file cannot be read.";
    }
  } else if (!entry.learns() || !bundled_model(entry.name).empty()) {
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
    load_backbone(model.graph, read_pretrained(source, model.backbone->sha256), source, pretrained);
    model.weights.merge(pretrained);  // Those of the file stay.
  }
  return model;
}

std::string describe_retraining(const std::string& name, const Model& model) {
  const Entry* entry = find_entry(name);
  if (entry == nullptr || !entry->is_published_network) return {};
  return message(describe(*entry), " These are not its authors' weights. ",
                 model.provenance.describe_data());
}

TrainingPictures hash_pictures(const std::vector<const Stimulus*>& pictures, int threads) {
  std::vector<PerceptualHash> hashes(pictures.size());
  parallel_for(hashes.size(), threads, [&](std::size_t i) {
    hashes[i] = perceptual_hash(Image::open(pictures[i]->image).rgb(kHashedSize));
  });
  return {hashes};
}

classical::Method method_of(const Model& model) {
  const Entry* entry = find_entry(model.method);
  if (entry == nullptr || entry->method == nullptr) {
    fail(ErrorCode::unsupported_format, "it is of the method \"", model.method,
         "\", which this fovea lacks");
  }
  return entry->method(model.weights);
}

std::vector<ModelInfo> list_models() {
  std::vector<ModelInfo> models;
  std::ranges::transform(kEntries, std::back_inserter(models), info_of);
  return models;
}

void fit_method(const std::string& name, const std::vector<Dataset>& data,
                const FitOptions& options) {
  const Entry* entry = find_entry(name);
  if (entry == nullptr || entry->fit == nullptr || data.empty()) {
    fail(ErrorCode::invalid_argument, name,
         " cannot be fitted. Give aim, judd or centre, and data.");
  }
  check_output_name(options.model, ".safetensors");
  make_folder(options.model.parent_path());
  Model model;
  model.method = name;
  std::vector<classical::Lesson> lessons;
  for (const Dataset& set : data) {
    set.require_gaze();
    const std::vector<const Stimulus*> pictures = set.with_gaze();
    for (const Stimulus* stimulus : pictures) lessons.push_back({stimulus, set.sigma_px});
    model.provenance.data.push_back({set.name, static_cast<int>(pictures.size())});
    model.provenance.pictures.add(hash_pictures(pictures, resolve_threads(options.threads)));
  }
  model.weights = entry->fit(lessons, resolve_threads(options.threads));
  write_file(options.model, encode_model(model, Storage::fp32), Durability::machine);
}

}  // namespace fovea
