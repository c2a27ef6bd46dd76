// Reads a recipe from its TOML file.
#pragma once

#include <filesystem>

#include "train/core/recipe.h"

namespace fovea {

// Throws Error, with the file and line, for a key that is unknown, missing or out of range.
Recipe read_recipe(const std::filesystem::path& file);
// The same from its text. Errors call it `file`, and its paths are left as they are.
Recipe parse_recipe(const std::string& text, const std::filesystem::path& file);

}  // namespace fovea
