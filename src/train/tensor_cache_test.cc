#include "train/tensor_cache.h"

#include "testing/helpers.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

class Cache : public testing::Test {
 protected:
  // Room for three tensors.
  [[nodiscard]] TensorCache open() const { return {scratch.path(), 7000}; }

  // The names that had to be computed.
  static std::string read(TensorCache& cache, const std::string& names) {
    std::string computed;
    for (const char name : names) {
      const Tensor found = cache.get(message(name, ".safetensors"), Storage::fp16, [&] {
        computed += name;
        return Tensor{{1, 1, 1, 1000}, std::vector<float>(1000, 0.1F)};
      });
      EXPECT_EQ(found.values.at(0), static_cast<float>(static_cast<_Float16>(0.1F)));
    }
    return computed;
  }

  [[nodiscard]] auto files() const {
    return std::distance(fs::directory_iterator(scratch.path()), {});
  }

  test::Scratch scratch;
};

TEST_F(Cache, KeepsWhatFitsOfARunThatIsTooLarge) {
  TensorCache cache = open();
  EXPECT_EQ(read(cache, "abcdeabcde"), "abcdede");
  EXPECT_EQ(files(), 3);
}

TEST_F(Cache, MakesRoomByDeletingWhatOtherRunsUsedLongestAgo) {
  TensorCache first = open();
  read(first, "abc");
  fs::last_write_time(scratch / "b.safetensors",
                      fs::file_time_type::clock::now() - std::chrono::hours(1));
  TensorCache second = open();
  EXPECT_EQ(read(second, "xxac"), "x");
  EXPECT_EQ(files(), 3);
}

}  // namespace
}  // namespace fovea
