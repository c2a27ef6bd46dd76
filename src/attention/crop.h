// Chooses the box of each shape that frames a picture best.
#pragma once

#include <vector>
#include "fovea/attention.h"

namespace fovea {

// `small` is the picture at a few hundred pixels, or empty. Throws Error.
std::vector<Crop> choose_crops(const Prediction& prediction, const CropOptions& options,
                               const Rgb& small = {});

}  // namespace fovea
