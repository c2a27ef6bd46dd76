// Sliding-window inference for long pictures.
#pragma once

#include <functional>

#include "imgproc/tensor.h"
#include "model/input_stage.h"

namespace fovea {

// The logits, [height, width, classes], of a picture at its input size. `network` gives those of
// what the graph reads. A long picture's are stitched from its tiles', each fading to its ends.
Tensor run_tiled(const InputStage& input, Rgb scaled,
                 const std::function<Tensor(const Rgb&)>& network);

}  // namespace fovea
