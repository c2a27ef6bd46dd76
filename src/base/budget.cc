#include "fovea/budget.h"

#include <algorithm>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/fail.h"
#include "base/limits.h"
#include "base/machine.h"

namespace fovea {

using limits::kMegabyte;

MemoryBudget::MemoryBudget(int megabytes)
    : usable_(usable_memory()), total_(kMegabyte * megabytes) {
  if (megabytes < 0) {
    fail(ErrorCode::invalid_argument, "the memory budget is ", megabytes,
         " MB. Give more than 0, or 0 for the default.");
  }
  if (megabytes == 0)
    total_ = std::min(usable_ / 2, kMegabyte * std::max(1000, 125 * usable_cores()));
}

bool MemoryBudget::has_queue() {
  const std::scoped_lock lock(mutex_);
  return served_ != arrived_;
}

MemoryBudget::Reservation::Reservation(MemoryBudget& budget, std::uint64_t bytes,
                                       const std::string& picture)
    : budget_(budget), bytes_(std::min(bytes, budget.total_)) {
  if (bytes > budget.usable_) {
    fail(ErrorCode::too_large, picture, ": needs about ", bytes / kMegabyte,
         " MB of memory, and there are ", budget.usable_ / kMegabyte,
         ". Ask for fewer or smaller outputs, or make the picture smaller.");
  }
  std::unique_lock lock(budget.mutex_);
  const std::uint64_t turn = budget.arrived_++;
  budget.changed_.wait(
      lock, [&] { return budget.served_ == turn && budget.taken_ + bytes_ <= budget.total_; });
  ++budget.served_;
  budget.taken_ += bytes_;
  budget.changed_.notify_all();
}

MemoryBudget::Reservation::~Reservation() {
#ifdef __GLIBC__
  // Each thread's heap would keep what its largest picture needed.
  if (bytes_ > 100 * kMegabyte || budget_.has_queue()) malloc_trim(0);
#endif
  const std::scoped_lock lock(budget_.mutex_);
  budget_.taken_ -= bytes_;
  budget_.changed_.notify_all();
}

}  // namespace fovea
