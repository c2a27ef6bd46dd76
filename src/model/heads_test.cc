#include "model/heads.h"

#include <cmath>

#include "testing/helpers.h"

namespace fovea {
namespace {

constexpr Size kPicture{640, 480};

// What a network without error would find in a view of the picture.
std::vector<Head> round_trip(const std::vector<Head>& heads, Interval across, Interval down) {
  Tensor cells = encode_heads(heads, kPicture, across, down, {48, 36});
  for (std::size_t i = 0; i < cells.values.size(); i += kHeadChannels)
    cells.values[i] = std::log((cells.values[i] + 1e-6F) / (1.001F - cells.values[i]));
  std::vector<Head> found = decode_heads(cells, kPicture);
  std::ranges::sort(found, {}, [](const Head& head) { return head.box.x; });
  return found;
}

TEST(Heads, AreDecodedAsTheyWereEncoded) {
  // One overhangs, one is small, two touch, and one is large.
  const std::vector<Head> heads = {{{-10, 5, 50, 60}},
                                   {{100, 300, 14, 18}},
                                   {{150, 100, 40, 48}},
                                   {{186, 104, 40, 48}},
                                   {{300, 60, 300, 380}}};
  const std::vector<Head> found = round_trip(heads, {0, 1}, {0, 1});
  ASSERT_EQ(found.size(), heads.size());
  for (std::size_t i = 0; i < heads.size(); ++i) EXPECT_EQ(found[i].box, heads[i].box);
}

TEST(Heads, FollowAMirroredCrop) {
  const std::vector<Head> found =
      round_trip({{{40, 260, 50, 60}}, {{500, 300, 50, 60}}}, {0.5, -0.5}, {0.5, 0.5});
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(found[0].box, (Box{460, 40, 100, 120}));
}

TEST(Heads, ThatAreUnsureAreLeftOut) {
  EXPECT_TRUE(round_trip({{{100, 100, 80, 80}, 0.2}}, {0, 1}, {0, 1}).empty());
}

}  // namespace
}  // namespace fovea
