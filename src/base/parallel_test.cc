#include "base/parallel.h"

#include <atomic>
#include <vector>
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(ParallelFor, DoesEachItemOnce) {
  std::vector<std::atomic<int>> visits(1000);
  parallel_for(visits.size(), 4, [&](std::size_t i) { ++visits[i]; });
  EXPECT_EQ(std::ranges::count(visits, 1, [](const auto& n) { return n.load(); }), 1000);
}

TEST(ParallelFor, PassesOnAWorkersError) {
  EXPECT_TRUE(test::fails_with("item 7", [] {
    parallel_for(100, 4, [](std::size_t i) {
      if (i == 7) fail(ErrorCode::internal, "item ", i);
    });
  }));
}

}  // namespace
}  // namespace fovea
