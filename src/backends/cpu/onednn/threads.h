// Runs oneDNN on fork_join(). Its OpenMP builds divide the work among the threads that they ask
// for, and leave a part undone when they get fewer.
#pragma once

#include <oneapi/dnnl/dnnl.hpp>

#include "base/thread_pool.h"

namespace fovea::cpu {

// While this lives, the calling thread's primitives are made for `threads`, and run on them.
class OneDnnThreads {
 public:
  explicit OneDnnThreads(int threads);

 private:
  ThreadLimit limit_;
};

dnnl::stream make_stream(const dnnl::engine& engine);

}  // namespace fovea::cpu
