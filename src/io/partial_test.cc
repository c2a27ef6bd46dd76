#include "io/partial.h"

#include <sys/wait.h>
#include <unistd.h>
#include <thread>
#include "io/files.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(Partial, IsSweptOnlyOnceItsProcessHasEnded) {
  for (const Partial::Kind kind : {Partial::Kind::file, Partial::Kind::folder}) {
    const test::Scratch scratch;
    const Partial live(scratch.path(), kind);
    EXPECT_FALSE(sweep_partials(scratch.path()));
    const pid_t child = fork();
    if (child == 0) {
      const Partial left(scratch.path(), kind);
      _exit(0);
    }
    waitpid(child, nullptr, 0);
    EXPECT_TRUE(sweep_partials(scratch.path()));
    const std::vector<std::filesystem::path> kept(
        std::filesystem::directory_iterator(scratch.path()), {});
    EXPECT_EQ(kept, std::vector{live.path()});
  }
}

TEST(Partial, ASweepNeverTakesAFileThatIsBeingWritten) {
  const test::Scratch scratch;
  const std::jthread sweeper([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) sweep_partials(scratch.path());
  });
  for (int i = 0; i < 2000; ++i) ASSERT_NO_THROW(write_file(scratch / "file", "bytes"));
}

}  // namespace
}  // namespace fovea
