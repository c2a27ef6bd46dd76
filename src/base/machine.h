#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

// What this process may use of the machine.
namespace fovea {

// The tightest limits of a Linux control group, of version 1 or 2, and of those above it.
struct ContainerLimits {
  std::optional<double> cores;
  std::optional<double> bytes;

  static ContainerLimits read(const std::filesystem::path& root = "/");
};

// The program, or the shared library, that holds fovea's code.
std::filesystem::path this_binary();

// By its affinity and its container's quota, which is rounded up.
int usable_cores();

// In bytes: the machine's, or less if its container or its `ulimit -v` says so.
std::uint64_t usable_memory();

}  // namespace fovea
