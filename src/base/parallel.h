#pragma once

#include <cstddef>
#include <functional>

namespace fovea {

// `requested`, or for 0 the number of cores that this process may run on.
int resolve_threads(int requested);

// Calls work(i) for each i below `count`, in rising order of start, on up to `threads` threads. The
// first exception stops new calls from starting, and is rethrown once the others have ended.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace fovea
