// Carries the first exception of several threads to the one that waits for them.
#pragma once

#include <atomic>
#include <exception>

namespace fovea {

class FirstException {
 public:
  template <typename Work>
  void catch_from(const Work& work) {
    try {
      work();
    } catch (...) {
      if (!was_caught_.exchange(true)) exception_ = std::current_exception();
    }
  }
  [[nodiscard]] bool was_caught() const { return was_caught_; }
  // Once the threads have ended.
  void rethrow_any() const {
    if (exception_) std::rethrow_exception(exception_);
  }

 private:
  std::atomic<bool> was_caught_ = false;
  std::exception_ptr exception_;
};

}  // namespace fovea
