// Runs work in a child process with a deadline, so that a crash or a hang can be survived.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>
#include "fovea/visibility.h"

namespace fovea {
class WorkerProcess;
}  // namespace fovea

namespace FOVEA_API fovea {

using Message = std::vector<std::string>;

// Runs in the worker, and calls `reply` once, or throws. What it holds is held until the answer is
// sent.
using Handler =
    std::function<void(Message request, const std::function<void(const Message&)>& reply)>;

// In seconds: what a request has until it sets a deadline of its own.
inline constexpr double kFirstDeadline = 20;

// In a worker: the calling thread's request may take this much longer. Elsewhere they do nothing.
void set_deadline(double seconds);
void suspend_deadline();

// For a process that is about to end. Its workers delete their partial files and end, and any
// thread that would start or miss one waits for ever.
void stop_workers();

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
  class ThreadLease;

  std::shared_ptr<WorkerProcess> shared_worker();
  Message run_alone(const Message& request, const std::function<bool()>& is_abandoned,
                    bool may_need_all_memory);
  std::size_t count_stuck_threads();

  Handler handler_;
  double deadline_factor_;  // What deadlines are multiplied by, for threads that share cores.
  std::atomic<bool> has_lost_a_worker_ = false;
  std::mutex memory_;  // Held by a second try that may need all of it.

  std::mutex mutex_;  // For the rest.
  std::shared_ptr<WorkerProcess> worker_;
  std::vector<std::optional<Clock::time_point>> busy_since_;  // For each thread.
  std::list<const ThreadLease*> queue_;
  std::condition_variable changed_;
};

}  // namespace FOVEA_API fovea
