#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "base/fail.h"
#include "base/first_exception.h"
#include "base/machine.h"

namespace fovea {

int resolve_threads(int requested) {
  constexpr int kMostThreads = 1024;
  if (requested < 0 || requested > kMostThreads) {
    fail(ErrorCode::invalid_argument, "threads is ", requested, ". Give 1 to ", kMostThreads,
         ", or 0 for every core.");
  }
  return requested > 0 ? requested : usable_cores();
}

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  FirstException failure;
  const auto take_turns = [&] {
    for (std::size_t i = next++; i < count && !failure.was_caught(); i = next++)
      failure.catch_from([&] { work(i); });
  };
  {
    std::vector<std::jthread> helpers;
    const std::size_t workers = std::min<std::size_t>(count, threads);
    for (std::size_t i = 1; i < workers; ++i) helpers.emplace_back(take_turns);
    take_turns();
  }
  failure.rethrow_any();
}

}  // namespace fovea
