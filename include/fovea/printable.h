// Text that is safe to show on a terminal.
#pragma once

#include <string>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// `text` with its control characters spelled out, so that a file's name cannot steer a terminal.
// So are its bytes beyond ASCII, if it is not UTF-8.
std::string printable(const std::string& text);

}  // namespace FOVEA_API fovea
