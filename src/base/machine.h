// The limits that a container sets.
#pragma once

#include <filesystem>
#include <optional>
#include "fovea/machine.h"

namespace fovea {

// The tightest limits of a Linux control group, of version 1 or 2, and of those above it.
struct ContainerLimits {
  std::optional<double> cores;
  std::optional<double> bytes;

  static ContainerLimits read(const std::filesystem::path& root = "/");
};

}  // namespace fovea
