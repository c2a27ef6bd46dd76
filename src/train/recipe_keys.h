// Every key of a recipe, with its range. docs/training.md describes them.
#pragma once

#include "train/core/recipe.h"
#include "train/toml_section.h"

namespace fovea {

// `in` is the top of the file.
void read_recipe_keys(Section& in, Recipe& recipe);

}  // namespace fovea
