#include "backends/cpu/arena.h"

#include <gtest/gtest.h>

namespace fovea {
namespace {

using cpu::Arena;

TEST(Arena, ReusesOnlyTheRoomThatWasReleased) {
  Arena arena;
  const std::size_t first = arena.take(1000);
  const std::size_t second = arena.take(1000);
  EXPECT_GE(second, first + 1000);
  arena.release(first);
  EXPECT_GE(arena.take(2000), second + 1000);
  EXPECT_EQ(arena.take(500), first);
}

}  // namespace
}  // namespace fovea
