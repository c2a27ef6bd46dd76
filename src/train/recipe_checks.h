// Checks that a recipe's keys agree with each other.
#pragma once

#include "train/core/recipe.h"

namespace fovea {

// Finds the mistakes that no single key shows. Throws Error with the cause alone.
void check_recipe(const Recipe& recipe);

}  // namespace fovea
