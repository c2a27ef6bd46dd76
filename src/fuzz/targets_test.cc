#include "fuzz/targets.h"

#include <array>
#include <set>

#include "base/random.h"
#include "io/files.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

struct Target {
  const char* name;
  void (*run)(std::string_view);
};

std::string changed(std::string bytes, Random& random) {
  if (random.below(2) == 0) return fuzz::with_another_number(bytes, random);
  constexpr auto kWords =
      std::to_array<std::string_view>({"", "-", "\"", ",", ";", "\t", "\n", "[", "}", "\xFF"});
  for (std::size_t changes = 1 + random.below(3); changes > 0; --changes) {
    bytes.replace(random.below(bytes.size() + 1), random.below(3),
                  kWords.at(random.below(kWords.size())));
  }
  return bytes;
}

class Fuzz : public testing::TestWithParam<Target> {};

// tests/fuzz holds a sample of each format, and each input that libFuzzer has found a fault with.
TEST_P(Fuzz, SamplesFindingsAndChangesToThemGiveAResultOrAnError) {
  const auto [name, run] = GetParam();
  const std::set<fs::path> files(
      fs::directory_iterator(fs::path(FOVEA_SOURCE_DIR) / "tests/fuzz" / name), {});
  ASSERT_FALSE(files.empty());
  for (const fs::path& file : files) {
    const std::string bytes = read_file(file);
    EXPECT_NO_THROW(run(bytes)) << file;
    for (int seed = 0; seed < 60; ++seed) {
      Random random(seed);
      EXPECT_NO_THROW(run(changed(bytes, random))) << file << " with seed " << seed;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Parsers, Fuzz,
                         testing::Values(Target{"model", fuzz::model}, Target{"npy", fuzz::npy},
                                         Target{"picture", fuzz::picture},
                                         Target{"table", fuzz::table},
                                         Target{"tracker", fuzz::tracker}),
                         [](const auto& own) { return own.param.name; });

}  // namespace
}  // namespace fovea
