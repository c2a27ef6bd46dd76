// The header of NumPy's .npy files. fovea/npy.h has the rest.
#pragma once

#include <string>
#include <string_view>

#include "fovea/raster.h"

namespace fovea {

// Of what decode_npy() would give, from the start of the file. Throws Error.
Size decode_npy_size(std::string_view head, const std::string& name);

}  // namespace fovea
