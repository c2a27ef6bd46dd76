#include "backends/cpu/onednn/threads.h"

#include <cstdint>
#include <oneapi/dnnl/dnnl_threadpool.hpp>

#if DNNL_CPU_RUNTIME != DNNL_RUNTIME_THREADPOOL
#error "fovea needs oneDNN's threadpool build. On conda-forge that is onednn=*=threadpool*."
#endif

namespace fovea::cpu {
namespace {

class ForkJoinPool : public dnnl::threadpool_interop::threadpool_iface {
 public:
  [[nodiscard]] int get_num_threads() const override { return ThreadLimit::current(); }
  [[nodiscard]] bool get_in_parallel() const override { return is_within_fork_join(); }
  [[nodiscard]] std::uint64_t get_flags() const override { return 0; }  // Synchronous.
  void parallel_for(int count, const std::function<void(int, int)>& body) override {
    fork_join(count, [&](int i) { body(i, count); });
  }
  void wait() override {}
};

}  // namespace

OneDnnThreads::OneDnnThreads(int threads) : limit_(threads) {
  dnnl::error::wrap_c_api(dnnl_threadpool_interop_set_max_concurrency(threads),
                          "could not set the number of threads");
}

dnnl::stream make_stream(const dnnl::engine& engine) {
  static ForkJoinPool pool;
  return dnnl::threadpool_interop::make_stream(engine, &pool);
}

}  // namespace fovea::cpu
