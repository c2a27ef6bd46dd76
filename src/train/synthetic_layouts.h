// Generates unlabelled designs for distillation.
#pragma once

#include <cstdint>
#include <vector>

#include "train/core/gaze_set.h"

namespace fovea {

// Synthetic web pages, posters and slides, of rendered nonsense and of pictures from `sets`. They
// have no gaze. Each is drawn when it is first asked for, with the fonts that the machine has.
std::vector<Example> make_layouts(int count, const std::vector<GazeSet>& sets, std::uint64_t seed);

}  // namespace fovea
