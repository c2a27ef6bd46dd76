// Backpressure on large responses.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>

#include "fovea/error.h"

namespace fovea::cli {

// Limits the memory of the answers that clients have yet to download. Small ones always have room,
// and the largest is not counted, so that one slow download of any size keeps nobody out.
class Outbox {
 public:
  explicit Outbox(std::uint64_t most_bytes) : most_bytes_(most_bytes) {}

  // `bytes` count while the result lives, which must not outlive this. Throws Error if it is full.
  std::shared_ptr<void> hold(std::size_t bytes) {
    constexpr std::size_t kSmall = 1'000'000;
    if (bytes <= kSmall) return nullptr;
    std::unique_lock lock(mutex_);
    const auto own = sizes_.insert(bytes);
    if (std::accumulate(sizes_.begin(), --sizes_.end(), std::uint64_t{0}) > most_bytes_) {
      sizes_.erase(own);
      throw Error(ErrorCode::busy,
                  "too many large answers are being downloaded. Try again in a second.");
    }
    lock.unlock();
    return {nullptr, [this, own](void*) {
              const std::scoped_lock again(mutex_);
              sizes_.erase(own);
            }};
  }

 private:
  std::uint64_t most_bytes_;
  std::mutex mutex_;
  std::multiset<std::size_t> sizes_;
};

}  // namespace fovea::cli
