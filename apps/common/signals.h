// Cleans up on Ctrl-C and other signals.
#pragma once

#include <functional>

namespace fovea::cli {

// From now on Ctrl-C, SIGTERM and SIGHUP delete the partial files and end the process, even one
// that is a container's first, which would ignore them. Call it before any thread is started.
void watch_for_signals();

// The next of them calls this instead, on another thread.
void on_next_signal(std::function<void()> handle);

}  // namespace fovea::cli
