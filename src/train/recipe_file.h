// Reads a recipe from its TOML file.
#pragma once

#include <filesystem>

#include "train/core/recipe.h"

namespace fovea {

// Throws Error, with the file and line, for a key that is unknown, missing or out of range.
Recipe read_recipe(const std::filesystem::path& file);

}  // namespace fovea
