// A limit on the memory that threads use together.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <string>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// Keeps the memory that threads hold for their pictures under one total, by making them wait.
class MemoryBudget {
 public:
  // 0 for 1,000 MB, or 125 for each core if that is more, and at most half of usable_memory().
  explicit MemoryBudget(int megabytes = 0);

  [[nodiscard]] std::uint64_t bytes() const { return total_; }

  // Waits its turn, and then until there is room. What needs more than the whole budget runs alone.
  // Throws Error, about `picture`, if it needs more than this process may have.
  class Reservation {
   public:
    Reservation(MemoryBudget& budget, std::uint64_t bytes, const std::string& picture);
    Reservation(const Reservation&) = delete;
    Reservation& operator=(const Reservation&) = delete;
    ~Reservation();

   private:
    MemoryBudget& budget_;
    std::uint64_t bytes_;
  };

 private:
  bool has_queue();

  std::uint64_t usable_;
  std::uint64_t total_;
  std::uint64_t taken_ = 0;
  std::uint64_t arrived_ = 0;
  std::uint64_t served_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace FOVEA_API fovea
