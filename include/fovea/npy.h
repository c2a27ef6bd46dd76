// NumPy's .npy files, for maps.
#pragma once

#include <string>
#include <string_view>
#include "fovea/raster.h"

namespace FOVEA_API fovea {

std::string encode_npy(const Map& map);  // float32, height x width.

// A two-dimensional array of floats or integers. Throws Error, in which the bytes are called
// `name`.
Field decode_npy(std::string_view bytes, const std::string& name);

}  // namespace FOVEA_API fovea
