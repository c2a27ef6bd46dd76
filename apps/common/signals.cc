#include "common/signals.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "fovea/files.h"
#include "fovea/supervisor.h"

namespace fovea::cli {
namespace {

// Never deleted, since a signal may come while the process exits.
std::atomic<const std::function<void()>*> next_handler;

void watch(sigset_t endings) {
  int taken = 0;
  sigwait(&endings, &taken);
  if (const auto* handle = next_handler.load()) {
    (*handle)();
    sigwait(&endings, &taken);
  }
  stop_workers();
  abandon_partials();
  // By the signal itself, so that a shell stops its script too.
  pthread_sigmask(SIG_UNBLOCK, &endings, nullptr);
  static_cast<void>(std::raise(taken));
  _exit(128 + taken);
}

}  // namespace

void watch_for_signals() {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // A write past `ulimit -f` is then an error.
  sigset_t endings;
  sigemptyset(&endings);
  for (const int ending : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(ending, nullptr, &inherited);
    if (inherited.sa_handler != SIG_IGN) sigaddset(&endings, ending);  // As under nohup.
  }
  pthread_sigmask(SIG_BLOCK, &endings, nullptr);
  std::thread(watch, endings).detach();
}

void on_next_signal(std::function<void()> handle) {
  next_handler = new std::function<void()>(std::move(handle));
}

}  // namespace fovea::cli
