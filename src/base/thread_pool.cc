#include "base/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>

#include "base/first_exception.h"

namespace fovea {
namespace {

thread_local int thread_limit = 1;
thread_local bool within_loop = false;

// One thread's part of a loop.
struct Share {
  const std::function<void(int)>* body = nullptr;
  int begin = 0;
  int end = 0;

  void run() const {
    const bool was_within = std::exchange(within_loop, true);
    for (int i = begin; i < end; ++i) (*body)(i);
    within_loop = was_within;
  }
};

int current_core() {
#ifdef __linux__
  return sched_getcpu();
#else
  return static_cast<int>(std::hash<std::thread::id>()(std::this_thread::get_id()));
#endif
}

void relax_cpu() {
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

class alignas(64) Helper {  // A cache line of its own.
 public:
  Helper() : thread_([this] { serve(); }) {}
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  ~Helper() { set(State::dismissed); }

  void offer(Share share) {
    share_ = share;
    caller_core_ = current_core();
    set(State::offered);
  }
  void take_back() {
    if (claim(State::idle)) share_.run();
  }
  void wait_until_idle() {
    wait([this] { return state_ == State::idle; });
  }

 private:
  enum class State : std::uint8_t { idle, offered, working, dismissed };

  bool claim(State next) {
    State expected = State::offered;
    return state_.compare_exchange_strong(expected, next);
  }

  void serve() {
    while (state_ != State::dismissed) {
      wait([this] { return state_ != State::idle; });
      helper_core_ = current_core();
      if (!claim(State::working)) continue;
      share_.run();
      set(State::idle);
    }
  }

  void set(State state) {
    state_ = state;
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

  // Spinning bridges the gap between two layers. Sleeping after that frees the core for a thread
  // that was preempted in the middle of its share. On the same core, spinning only holds it up.
  template <typename Condition>
  void wait(const Condition& holds) {
    using Clock = std::chrono::steady_clock;
    constexpr std::chrono::microseconds kSpin(100);
    for (const Clock::time_point end = Clock::now() + kSpin;
         caller_core_ != helper_core_ && Clock::now() < end; relax_cpu()) {
      if (holds()) return;
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, holds);
    --sleepers_;
  }

  std::atomic<State> state_ = State::idle;
  std::atomic<int> sleepers_ = 0;
  std::atomic<int> caller_core_ = -1;
  std::atomic<int> helper_core_ = -2;
  Share share_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::jthread thread_;  // Last, so that it is joined first.
};

thread_local std::unique_ptr<std::deque<Helper>> helpers;

// Fewer than `wanted` if the system gives no more threads.
int start_helpers(int wanted) {
  // The child of a fork() has none of the threads, so it cannot even join them.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { std::ignore = helpers.release(); });
  if (!helpers) helpers = std::make_unique<std::deque<Helper>>();
  try {
    while (std::ssize(*helpers) < wanted) helpers->emplace_back();
  } catch (const std::system_error&) {
    return static_cast<int>(helpers->size());
  }
  return wanted;
}

}  // namespace

ThreadLimit::ThreadLimit(int threads) : before_(std::exchange(thread_limit, threads)) {}

ThreadLimit::~ThreadLimit() { thread_limit = before_; }

int ThreadLimit::current() { return thread_limit; }

bool is_within_fork_join() { return within_loop; }

void fork_join(int count, const std::function<void(int)>& body) {
  const int wanted = within_loop ? 0 : std::min(thread_limit, count) - 1;
  const int helping = wanted > 0 ? start_helpers(wanted) : 0;
  const auto share = [&](std::int64_t i) {
    return Share{&body, static_cast<int>(i * count / (helping + 1)),
                 static_cast<int>((i + 1) * count / (helping + 1))};
  };
  for (int i = 0; i < helping; ++i) (*helpers)[i].offer(share(i + 1));
  share(0).run();
  for (int i = 0; i < helping; ++i) (*helpers)[i].take_back();
  for (int i = 0; i < helping; ++i) (*helpers)[i].wait_until_idle();
}

void fork_join_or_throw(int count, const std::function<void(int)>& body) {
  FirstException failure;
  fork_join(count, [&](int i) { failure.catch_from([&] { body(i); }); });
  failure.rethrow_any();
}

}  // namespace fovea
