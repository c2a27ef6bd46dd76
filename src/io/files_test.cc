#include "io/files.h"

#include <sys/resource.h>

#include <csignal>
#include <iterator>

#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(Files, AFailedWriteKeepsTheOldFileAndLeavesNothingElse) {
  const test::Scratch scratch;
  write_file(scratch / "a/file", "old");

  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const auto result = test::fails_with(
      "a/file: cannot be written", [&] { write_file(scratch / "a/file", std::string(5000, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);
  static_cast<void>(std::signal(SIGXFSZ, handler));

  EXPECT_TRUE(result);
  EXPECT_EQ(read_file(scratch / "a/file"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch / "a"), {}), 1);
}

TEST(Files, ReadingNamesTheFileAndTheCause) {
  const test::Scratch scratch;
  EXPECT_TRUE(test::fails_with("gone: no such file", [&] { read_file(scratch / "gone"); }));
  EXPECT_TRUE(test::fails_with("is a folder", [&] { read_file(scratch.path()); }));
}

}  // namespace
}  // namespace fovea
