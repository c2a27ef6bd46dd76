// The compute types in which a network can run.
#pragma once

#include <cstdint>
#include <string_view>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// The number format of a network's arithmetic.
enum class Precision : std::uint8_t {
  automatic,  // The fastest that both the model and the CPU are fit for.
  fp32,
  bf16,
  int8,  // For a model that was calibrated for it.
};

// "auto", "fp32", "bf16" or "int8".
std::string_view to_string(Precision precision);
// Throws Error for any other name.
Precision parse_precision(std::string_view name);

}  // namespace FOVEA_API fovea
