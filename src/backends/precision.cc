#include "fovea/precision.h"

#include <array>
#include <cstddef>

#include "base/names.h"

namespace fovea {
namespace {

// In the order of the enumerators.
constexpr auto kNames = std::to_array<std::string_view>({"auto", "fp32", "bf16", "int8"});

}  // namespace

std::string_view to_string(Precision precision) {
  return kNames.at(static_cast<std::size_t>(precision));
}

Precision parse_precision(std::string_view name) {
  return parse_name<Precision>(kNames, name, "precision");
}

}  // namespace fovea
