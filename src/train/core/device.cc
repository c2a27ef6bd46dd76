#include "fovea/device.h"

#include <array>
#include <cstddef>

#include "base/names.h"

namespace fovea {
namespace {

// In the order of the enumerators.
constexpr auto kNames = std::to_array<std::string_view>({"auto", "cpu", "cuda"});

}  // namespace

std::string_view to_string(Device device) { return kNames.at(static_cast<std::size_t>(device)); }

Device parse_device(std::string_view name) { return parse_name<Device>(kNames, name, "device"); }

}  // namespace fovea
