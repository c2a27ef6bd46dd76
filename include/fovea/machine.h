// What this process may use of the machine.
#pragma once

#include <cstdint>
#include <filesystem>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// The program, or the shared library, that holds fovea's code.
std::filesystem::path this_binary();

// By its affinity and its container's quota, which is rounded up.
int usable_cores();

// In bytes: the machine's, or less if its container or its `ulimit -v` says so.
std::uint64_t usable_memory();

// `requested`, or for 0 the number of cores that this process may run on.
int resolve_threads(int requested);

}  // namespace FOVEA_API fovea
