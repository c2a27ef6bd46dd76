#include "train/fine_tuning.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/fail.h"
#include "train/recipe_file.h"
#include "train/toml_section.h"

namespace fovea {
namespace {

constexpr int kBatch = 8;
constexpr int kEpochs = 12;
constexpr double kHoldout = 0.2;

// The [network] and [input] of the recipe that made `model`.
toml::table describe_network(const Model& model, const std::string& name) {
  toml::table old;
  try {
    old = toml::parse(model.provenance.recipe);
  } catch (const toml::parse_error&) {  // NOLINT(*-empty-catch): it is refused below.
  }
  const toml::table* network = old["network"].as_table();
  if (!model.gives_densities() || network == nullptr) {
    fail(ErrorCode::invalid_argument, name,
         ": is not one of fovea's own networks. Give default, best or a model that was trained "
         "like them. A published network is trained further by a recipe with `start`.");
  }
  toml::table own = *network;
  own.erase("weights");
  own.erase("sha256");
  if (model.backbone) {
    own.insert("weights", model.backbone->name);
    own.insert("sha256", model.backbone->sha256);
  }
  toml::table input = old["input"].is_table() ? *old["input"].as_table() : toml::table();
  const auto list = [](const std::array<float, 3>& v) { return toml::array{v[0], v[1], v[2]}; };
  input.insert_or_assign("mean", list(model.input.mean));
  input.insert_or_assign("deviation", list(model.input.deviation));
  return toml::table{{"network", own}, {"input", input}};
}

}  // namespace

// The model is also its own teacher (Li & Hoiem 2016, "Learning without forgetting"). That keeps
// its heads, and keeps a small study from being learned by heart.
Recipe fine_tuning_recipe(const Model& start, const std::string& name, const std::string& set,
                          std::size_t pictures) {
  toml::table table = describe_network(start, name);
  const std::string file = std::filesystem::path(name).filename();  // The model records its recipe.
  table["network"].as_table()->insert_or_assign("start", file);
  table.insert("batch", kBatch);
  table.insert("checkpoint_every", 100);
  table.insert("data", toml::array{toml::table{{"name", set}}});
  table.insert("teacher", toml::table{{"model", file}, {"weight", 0.3}});
  table.insert("validation", toml::table{{"holdout", kHoldout}});
  if (!start.calibration.empty())
    table.insert("int8",
                 toml::table{{"pictures", static_cast<int>(std::min<std::size_t>(60, pictures))}});

  toml::table rates{{"decoder", 2e-4}, {"output", 1e-2}};
  const std::string backbone = table["network"]["backbone"].value_or("");
  if (build_network(backbone).features.empty()) {
    rates.insert("backbone", 2e-5);
    table.insert("augment", toml::table{{"crop", 0.8}, {"colour", 0.1}});
  }
  const double epoch = (1 - kHoldout) * static_cast<double>(pictures) / kBatch;
  const auto steps = static_cast<int>(std::clamp(kEpochs * epoch, 100.0, 5000.0));
  table.insert("stage", toml::array{toml::table{{"name", "fine-tune"},
                                                {"steps", steps},
                                                {"warmup", 20},
                                                {"decay", "cosine"},
                                                {"rates", rates}}});
  Recipe recipe = parse_recipe(message(table, '\n'), name);
  recipe.start = name;
  if (recipe.teacher) recipe.teacher->model = name;
  return recipe;
}

}  // namespace fovea
