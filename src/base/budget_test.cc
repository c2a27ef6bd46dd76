#include "fovea/budget.h"

#include <atomic>
#include <latch>
#include <thread>

#include "base/machine.h"
#include "base/parallel.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(MemoryBudget, ReservationsNeverAddUpToMoreAndOneThatIsLargerRunsAlone) {
  MemoryBudget budget(10);
  std::atomic<std::size_t> held = 0;
  parallel_for(300, 8, [&](std::size_t i) {
    const std::size_t own = 1 + i % 12;
    const MemoryBudget::Reservation reservation(budget, own * 1'000'000, "a.jpg");
    EXPECT_LE(held += own, std::max<std::size_t>(own, 10));
    std::this_thread::yield();
    held -= own;
  });
}

TEST(MemoryBudget, ReservationsThatFitAreHeldAtOnce) {
  MemoryBudget budget(10);
  std::latch both(2);
  parallel_for(2, 2, [&](std::size_t) {
    const MemoryBudget::Reservation reservation(budget, 5'000'000, "a.jpg");
    both.arrive_and_wait();
  });
  EXPECT_TRUE(both.try_wait());
}

TEST(MemoryBudget, WhatTheMachineCannotHoldIsRefused) {
  MemoryBudget budget;
  EXPECT_LE(budget.bytes(), usable_memory() / 2);
  EXPECT_TRUE(test::fails_with("a.jpg: needs about", [&] {
    const MemoryBudget::Reservation reservation(budget, usable_memory() + 1, "a.jpg");
  }));
}

}  // namespace
}  // namespace fovea
