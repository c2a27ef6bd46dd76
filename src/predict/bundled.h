// The weights that are embedded in the library.
#pragma once

#include <string_view>

namespace fovea {

// The bytes of models/NAME.safetensors, which are linked into the library so that there is no file
// to look for. Empty if the file was absent at build time. "default_stages" and "default_network"
// are what fovea-prepack made of that model.
std::string_view bundled_model(std::string_view name);

}  // namespace fovea
