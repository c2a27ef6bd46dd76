// A fork of this process that answers requests, so that a crash or a hang there can be survived.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <vector>
#include "fovea/supervisor.h"

namespace fovea {

class WorkerProcess {
 public:
  // A thread's deadline, in memory that both processes share.
  struct Deadline {
    std::atomic<std::uint32_t> version;  // Rises whenever it is set.
    std::atomic<float> seconds;          // From then on. Infinite while it is suspended.
  };

  // The worker has only the calling thread's view of memory, so `handler` must need no lock that
  // another thread may hold. Throws Error.
  WorkerProcess(int threads, const Handler& handler);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  // Has one of the worker's threads answer, and throws what the handler threw. Nothing if the
  // worker has ended, or if `keep_waiting`, which is asked ten times a second, says no.
  std::optional<Message> call(int thread, const Message& request,
                              const std::function<bool()>& keep_waiting);
  [[nodiscard]] const Deadline& deadline(int thread) const { return deadlines_[thread]; }
  bool responds();  // Within five seconds, however busy its threads are.

  struct Ending {
    bool was_asked_for = false;  // By us.
    int signal = 0;              // 0 if it exited.
  };
  // Kills it if need be. Later calls return what the first did.
  Ending end(bool is_asked_for);
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  friend void stop_workers();
  void release();

  int threads_;
  Deadline* deadlines_ = nullptr;
  std::vector<int> sockets_;  // One for each thread, and a last one for responds().
  pid_t pid_ = 0;
  std::mutex probing_;
  std::once_flag ended_;
  std::atomic<bool> has_ended_ = false;
  Ending ending_;
};

}  // namespace fovea
