// A parallel loop over whole jobs, such as pictures.
#pragma once

#include <cstddef>
#include <functional>
#include "fovea/machine.h"

namespace fovea {

// Calls work(i) for each i below `count`, in rising order of start, on up to `threads` threads. The
// first exception stops new calls from starting, and is rethrown once the others have ended.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace fovea
