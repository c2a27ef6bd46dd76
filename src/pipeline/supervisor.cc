#include "fovea/supervisor.h"

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/machine.h"
#include "pipeline/worker_process.h"

namespace fovea {
namespace {

using IsAbandoned = std::function<bool()>;

[[noreturn]] void fail_as_abandoned() { fail(ErrorCode::busy, "the client has gone."); }

// One try at a request. Time is counted in ticks of the wait, so a job that was suspended, or a
// machine that slept, misses no deadline.
struct Attempt {
  std::optional<Message> answer;
  bool is_overdue = false;
  bool was_abandoned = false;

  Attempt(WorkerProcess& worker, int thread, const Message& request, double deadline_factor,
          const IsAbandoned& is_abandoned) {
    constexpr int kTicksASecond = 10;
    const WorkerProcess::Deadline& deadline = worker.deadline(thread);
    std::uint32_t version = 0;
    int ticks = 0;
    int ticks_in_all = 0;
    answer = worker.call(thread, request, [&] {
      const std::uint32_t latest = deadline.version;
      ticks = latest == version ? ticks + 1 : 0;  // Setting a deadline restarts the count.
      version = latest;
      is_overdue = ticks >= kTicksASecond * deadline_factor * deadline.seconds;
      // Stopping costs the others a second try, so what is nearly done may finish.
      was_abandoned = ++ticks_in_all >= kTicksASecond && is_abandoned && is_abandoned();
      return !is_overdue && !was_abandoned;
    });
  }

  [[nodiscard]] bool was_given_up() const { return is_overdue || was_abandoned; }

  [[noreturn]] void fail_with_cause(WorkerProcess::Ending ending) const {
    if (was_abandoned) fail_as_abandoned();
    constexpr const char* kRemedy = " Save it again with another program.";
    if (is_overdue) fail(ErrorCode::corrupt, "it hangs the decoder.", kRemedy);
    if (ending.signal == SIGKILL) {
      fail(ErrorCode::internal, "its worker was killed twice, most likely for want of memory. ",
           "Ask for fewer or smaller outputs.");
    }
    if (ending.signal == 0)
      fail(ErrorCode::internal, "its worker ended twice without an answer. Try fewer threads.");
    fail(ErrorCode::corrupt, "it kills the decoder (", strsignal(ending.signal), ").", kRemedy);
  }
};

}  // namespace

// The use of one of the worker's threads.
class Supervisor::ThreadLease {
 public:
  ThreadLease(Supervisor& owner, const IsAbandoned& is_abandoned) : owner_(owner) {
    std::unique_lock lock(owner.mutex_);
    auto& threads = owner.busy_since_;
    const auto first_free = [&] { return std::ranges::find_if(threads, std::logical_not()); };
    const auto place = owner.queue_.insert(owner.queue_.end(), this);
    bool is_wanted = true;
    while (is_wanted && (owner.queue_.front() != this || first_free() == threads.end())) {
      owner.changed_.wait_for(lock, std::chrono::milliseconds(100));
      is_wanted = !is_abandoned || !is_abandoned();
    }
    owner.queue_.erase(place);
    owner.changed_.notify_all();
    if (!is_wanted) fail_as_abandoned();
    thread_ = static_cast<int>(first_free() - threads.begin());
    threads[thread_] = Clock::now();
  }
  ThreadLease(const ThreadLease&) = delete;
  ThreadLease& operator=(const ThreadLease&) = delete;
  ~ThreadLease() {
    const std::scoped_lock lock(owner_.mutex_);
    owner_.busy_since_[thread_].reset();
    owner_.changed_.notify_all();
  }

  [[nodiscard]] int thread() const { return thread_; }

 private:
  Supervisor& owner_;
  int thread_ = 0;
};

Supervisor::Supervisor(int threads, Handler handler)
    : handler_(std::move(handler)),
      deadline_factor_(std::max(1.0, 1.0 * threads / usable_cores())),
      worker_(std::make_shared<WorkerProcess>(threads, handler_)),
      busy_since_(threads) {}

std::shared_ptr<WorkerProcess> Supervisor::shared_worker() {
  const std::scoped_lock lock(mutex_);
  if (worker_->has_ended()) worker_ = std::make_shared<WorkerProcess>(busy_since_.size(), handler_);
  return worker_;
}

std::size_t Supervisor::count_stuck_threads() {
  const std::scoped_lock lock(mutex_);
  const auto long_ago = Clock::now() - std::chrono::duration<double>(kFirstDeadline / 2);
  return std::ranges::count_if(busy_since_, [&](auto since) { return since && *since < long_ago; });
}

Message Supervisor::run(const Message& request, const IsAbandoned& is_abandoned) {
  const ThreadLease lease(*this, is_abandoned);
  const std::shared_ptr<WorkerProcess> worker = shared_worker();
  Attempt attempt(*worker, lease.thread(), request, deadline_factor_, is_abandoned);
  if (attempt.answer) return std::move(*attempt.answer);

  has_lost_a_worker_ = true;
  // One that is overdue may only be held up by another, or by a worker that was stopped.
  const bool is_to_blame = attempt.is_overdue && count_stuck_threads() <= 1 && worker->responds();
  const WorkerProcess::Ending ending = worker->end(attempt.was_given_up());
  if (is_to_blame || attempt.was_abandoned) attempt.fail_with_cause(ending);
  const bool was_waiting_for_memory = std::isinf(worker->deadline(lease.thread()).seconds.load());
  return run_alone(request, is_abandoned,
                   was_waiting_for_memory || (!ending.was_asked_for && ending.signal == SIGKILL));
}

Message Supervisor::run_alone(const Message& request, const IsAbandoned& is_abandoned,
                              bool may_need_all_memory) {
  std::unique_lock lock(memory_, std::defer_lock);
  if (may_need_all_memory) lock.lock();
  if (is_abandoned && is_abandoned()) fail_as_abandoned();
  WorkerProcess worker(1, handler_);
  Attempt attempt(worker, 0, request, deadline_factor_, is_abandoned);
  if (!attempt.answer) attempt.fail_with_cause(worker.end(attempt.was_given_up()));
  return std::move(*attempt.answer);
}

bool Supervisor::is_healthy() try {
  // A worker that was killed while it was idle is no ill health, if the next one responds.
  for (int tries = 0; tries < 2; ++tries) {
    const std::shared_ptr<WorkerProcess> worker = shared_worker();
    if (worker->responds()) return count_stuck_threads() < busy_since_.size();
    worker->end(false);
  }
  return false;
} catch (const Error&) {
  return false;
}

}  // namespace fovea
