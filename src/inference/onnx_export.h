// A whole network as an ONNX file: its input stage, its graph and its output stage.
#pragma once

#include <optional>
#include <string>

#include "model/model.h"

namespace fovea {

// From `image`, RGB in [0, 1], to `density` and `grid`. That is one picture of the size `input`, or
// without that any number of any size, which the file itself resizes.
std::string encode_onnx(Model model, std::optional<Size> input);

}  // namespace fovea
