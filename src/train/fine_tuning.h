// The recipe that `fovea train --from` writes for itself.
#pragma once

#include <cstddef>
#include <string>

#include "model/model.h"
#include "train/core/recipe.h"

namespace fovea {

// Trains `start`, which is called `name`, further on a set with so many `pictures`, and holds some
// of those out. Throws Error for a model that is not one of fovea's own networks.
Recipe fine_tuning_recipe(const Model& start, const std::string& name, const std::string& set,
                          std::size_t pictures);

}  // namespace fovea
