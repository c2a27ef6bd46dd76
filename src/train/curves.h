// A run's log as CSV, and its learning curves as SVG.
#pragma once

#include <string>
#include <vector>

#include "train/core/checkpoint.h"
#include "train/core/recipe.h"

namespace fovea {

// A row for each step, with a column for each validation set.
std::string log_as_csv(const std::vector<LogRow>& log, const Recipe& recipe);

// The loss, the accuracy, and any validation scores, against the step. `log` is not empty.
std::string log_as_svg(const std::vector<LogRow>& log, const Recipe& recipe);

}  // namespace fovea
