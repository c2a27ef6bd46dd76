#include "base/thread_pool.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <vector>

namespace fovea {
namespace {

bool calls_each_once(int count) {
  std::vector<int> calls(count);
  fork_join(count, [&](int i) { ++calls[i]; });
  return std::ranges::count(calls, 1) == count;
}

// It returns only if two threads are inside at once.
void meet() {
  std::latch both(2);
  fork_join(2, [&](int) { both.arrive_and_wait(); });
}

TEST(ForkJoin, CallsEachIndexOnceWhateverTheThreads) {
  for (const int threads : {1, 2, 3, 16}) {
    const ThreadLimit limit(threads);
    for (int round = 0; round < 2000; ++round) ASSERT_TRUE(calls_each_once(round % 37));
  }
}

TEST(ForkJoin, DoesALoopWithinALoopWhole) {
  const ThreadLimit limit(3);
  std::atomic<int> whole = 0;
  fork_join(5, [&](int) { whole += calls_each_once(7) && is_within_fork_join() ? 1 : 0; });
  EXPECT_EQ(whole, 5);
  EXPECT_FALSE(is_within_fork_join());
}

TEST(ForkJoin, HasHelpersAgainInTheChildOfAFork) {
  const ThreadLimit limit(2);
  meet();
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    meet();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace fovea
