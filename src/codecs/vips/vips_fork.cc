// libvips keeps idle threads for some seconds, and hands its next task to one of those. The child
// of a fork() has none of them, and would wait for ever. So each is given a task that lasts until
// after the fork: the child then takes them all for busy, and starts new ones.
#include "codecs/vips/vips_fork.h"

#include <pthread.h>
#include <vips/vips.h>

#include <chrono>
#include <filesystem>
#include <future>
#include <memory>
#include <set>
#include <system_error>
#include <utility>

namespace fovea {
namespace {

namespace fs = std::filesystem;

thread_local std::promise<void>* fork_is_over = nullptr;

struct Wait {
  std::promise<fs::path> thread;
  std::shared_future<void> until;
};

void wait_for_the_fork(void* task, void* /*unused*/) {
  const std::unique_ptr<Wait> wait(static_cast<Wait*>(task));
  std::error_code not_linux;
  wait->thread.set_value(fs::read_symlink("/proc/thread-self", not_linux).filename());
  wait->until.wait();
}

void occupy_idle_threads() {
  std::set<fs::path> threads;
  std::error_code not_linux;
  for (const fs::path& thread : fs::directory_iterator("/proc/self/task", not_linux))
    threads.insert(thread.filename());
  if (threads.size() < 2) return;
  fork_is_over = new std::promise<void>();
  const std::shared_future<void> until = fork_is_over->get_future();
  // None is idle once a task gets a new thread, or under VIPS_MAX_THREADS none at all.
  for (bool was_idle = true; was_idle;) {
    auto* wait = new Wait{{}, until};
    std::future<fs::path> thread = wait->thread.get_future();
    was_idle = vips_thread_execute("fork", wait_for_the_fork, wait) == 0 &&
               thread.wait_for(std::chrono::seconds(2)) == std::future_status::ready &&
               threads.contains(thread.get());
  }
}

void release_threads() {
  const std::unique_ptr<std::promise<void>> over(std::exchange(fork_is_over, nullptr));
  if (over) over->set_value();
}

}  // namespace

void make_vips_fork_safe() {
  pthread_atfork(occupy_idle_threads, release_threads, [] { fork_is_over = nullptr; });
}

}  // namespace fovea
