// New pictures for a teacher to label, pieced together as in CutMix (Yun et al. 2019).
#pragma once

#include <functional>

#include "base/random.h"
#include "train/core/gaze_set.h"

namespace fovea {

// A crop of `ground`, with crops of up to three pictures from `draw` pasted on it. Each piece is
// recoloured, and may be mirrored if `flip` allows. The result has no labels.
Example cutmix(const Example& ground, const std::function<const Example&()>& draw, Size size,
               bool flip, Random& random);

}  // namespace fovea
