#pragma once

#include <cstdint>
#include <string_view>

namespace fovea {

// The number format of a network's arithmetic.
enum class Precision : std::uint8_t {
  automatic,  // bf16 on a CPU with instructions for it, otherwise fp32.
  fp32,
  bf16,
};

// "auto", "fp32" or "bf16".
std::string_view to_string(Precision precision);
// Throws Error for any other name.
Precision parse_precision(std::string_view name);

}  // namespace fovea
