// Fork-join threads for the many short loops of one network's pass.
//
// OpenMP and the usual pools wait for every thread of a team. Here the caller takes back any part
// that its helper has not begun. So a loop is done whole even if no helper runs, and it does not
// wait for one that another process keeps off its core.
#pragma once

#include <functional>

namespace fovea {

// While this lives, the calling thread's loops use up to `threads` threads. The default is 1.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

  [[nodiscard]] static int current();

 private:
  int before_;
};

// Calls body(i) for each i below `count`, and returns when all have ended. `body` must not throw.
// Each calling thread keeps helpers of its own, and starts new ones after a fork().
void fork_join(int count, const std::function<void(int)>& body);

// The same for a `body` that may throw. The first exception is thrown again once all have ended.
void fork_join_or_throw(int count, const std::function<void(int)>& body);

bool is_within_fork_join();  // A loop that begins there runs on that thread alone.

}  // namespace fovea
