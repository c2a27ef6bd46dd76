// Chooses the box of each shape that keeps the most attention.
#pragma once

#include <optional>
#include <vector>
#include "fovea/attention.h"

namespace fovea {

// A zoom closes in on `foreground` if there is one, and else on the hot spots. Throws Error.
std::vector<Crop> choose_crops(const Prediction& prediction, const CropOptions& options,
                               std::optional<Box> foreground = {});

}  // namespace fovea
