#include "train/recipe_file.h"

#include "base/fail.h"
#include "model/pretrained.h"
#include "predict/hub.h"
#include "tables/text_file.h"
#include "train/recipe_checks.h"
#include "train/recipe_keys.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// A model or a backbone that lies beside the recipe is meant before one of that name elsewhere.
void resolve_paths(const fs::path& folder, Recipe& recipe) {
  const auto prefer_beside = [&](std::string& name) {
    if (!name.empty() && fs::exists(folder / name)) name = folder / name;
  };
  prefer_beside(recipe.weights);
  // A mistyped path must not be sent to the hub as a name.
  if (is_hub_name(recipe.weights) && !is_known_backbone(recipe.weights)) {
    const fs::path owner = *fs::path(recipe.weights).begin();
    if (fs::is_directory(owner) || fs::is_directory(folder / owner) ||
        recipe.weights.ends_with(".safetensors"))
      recipe.weights = as_local_path(recipe.weights);
  }
  prefer_beside(recipe.start);
  for (Recipe::Data& set : recipe.data) prefer_beside(set.heads);
  if (recipe.hints) prefer_beside(recipe.hints->model);
  if (recipe.teacher) prefer_beside(recipe.teacher->model);
}

}  // namespace

Recipe parse_recipe(const std::string& text, const fs::path& file) {
  Recipe recipe;
  recipe.text = text;
  toml::table table;
  try {
    table = toml::parse(recipe.text);
  } catch (const toml::parse_error& error) {
    fail(ErrorCode::invalid_argument, file, ':', error.source().begin.line, ": not TOML (",
         error.description(), "). Correct the line.");
  }
  Section(file, table).read_all([&](Section& in) { read_recipe_keys(in, recipe); });
  recipe.settings = message(table);
  try {
    check_recipe(recipe);
  } catch (const Error& error) {
    fail(error.code(), file, ": ", error.what(), '.');
  }
  return recipe;
}

Recipe read_recipe(const fs::path& file) {
  Recipe recipe = parse_recipe(TextFile::read(file, limits::kRecipe).content, file);
  resolve_paths(file.parent_path(), recipe);
  return recipe;
}

}  // namespace fovea
