#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "pipeline/worker_process.h"

namespace fovea {

// Has pictures worked on in another process, so that one which crashes or hangs its decoder costs
// only that picture.
//
// One worker has all the threads, which share its compiled kernels and its memory budget. When it
// ends, a new one takes over, and each request that was in flight is tried once more in a process
// of its own. So `handler` must be safe to repeat.
class Supervisor {
 public:
  Supervisor(int threads, Handler handler);  // Starts the worker. Throws Error.

  // Waits for a free thread, in order of arrival, and then for the answer. Throws what the handler
  // threw, or Error with the cause alone: `corrupt` for a crash or a hang, and `busy` once
  // `is_abandoned` says that nobody wants the answer. Several threads may call it at once.
  Message run(const Message& request, const std::function<bool()>& is_abandoned = {});

  // False if no worker can be started, if it is frozen, or if all its threads seem stuck.
  bool is_healthy();
  [[nodiscard]] bool has_lost_a_worker() const { return has_lost_a_worker_; }

 private:
  using Clock = std::chrono::steady_clock;
  class Turn;

  std::shared_ptr<WorkerProcess> shared_worker();
  Message run_alone(const Message& request, const std::function<bool()>& is_abandoned,
                    bool may_need_all_memory);
  std::size_t count_stuck_threads();

  Handler handler_;
  double patience_;  // What deadlines are multiplied by, for threads that share cores.
  std::atomic<bool> has_lost_a_worker_ = false;
  std::mutex memory_;  // Held by a second try that may need all of it.

  std::mutex mutex_;  // For the rest.
  std::shared_ptr<WorkerProcess> worker_;
  std::vector<std::optional<Clock::time_point>> busy_since_;  // For each thread.
  std::list<const Turn*> queue_;
  std::condition_variable changed_;
};

}  // namespace fovea
