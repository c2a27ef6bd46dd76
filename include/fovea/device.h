// Where training runs.
#pragma once

#include <cstdint>
#include <string_view>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

enum class Device : std::uint8_t { automatic, cpu, cuda };

std::string_view to_string(Device device);   // "auto", "cpu" or "cuda".
Device parse_device(std::string_view name);  // Throws Error for any other name.

}  // namespace FOVEA_API fovea
