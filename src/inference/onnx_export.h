// A whole network as an ONNX file: its input stage, its graph and its output stage.
#pragma once

#include <string>

#include "model/model.h"

namespace fovea {

// From `image`, RGB in [0, 1] at the size `input`, to `density` and `grid`.
std::string encode_onnx(Model model, Size input);

}  // namespace fovea
