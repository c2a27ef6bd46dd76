#include "model/tiling.h"

#include "base/random.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

constexpr InputStage kInput{.pixels = 96 * 64, .min_side = 64, .max_side = 4096, .window = 96};

// A cell's logit is the red of its first pixel, wherever the tile lies.
Tensor reds(const Rgb& picture) {
  Tensor logits{{picture.size.height / 8, picture.size.width / 8, 1}, {}};
  for (int y = 0; y < picture.size.height; y += 8) {
    for (int x = 0; x < picture.size.width; x += 8) logits.values.push_back(picture.at(x, y));
  }
  return logits;
}

TEST(Tiles, PutEveryLogitBackInItsPlace) {
  Random random(1);
  for (int length = 160; length < 700; length += 32) {
    for (const Size size : {Size{length, 64}, Size{64, length}}) {
      Rgb picture(size);
      for (std::uint8_t& value : picture.values) value = static_cast<std::uint8_t>(random.bits());
      const Tensor stitched = run_tiled(kInput, picture, [](const Rgb& window) {
        EXPECT_EQ(window.size.area(), 96 * 64);
        return reds(window);
      });
      EXPECT_EQ(stitched.shape, reds(picture).shape);
      EXPECT_LT(test::largest_difference(stitched.values, reds(picture).values), 1e-3);
    }
  }
}

TEST(Tiles, OfALongPageAreLikeScreenshotsOfIt) {
  run_tiled(kInput, Rgb(kInput.size_for({1200, 12000})), [](const Rgb& window) {
    EXPECT_EQ(window.size, kInput.size_for({1200, 800}));
    return reds(window);
  });
}

TEST(Tiles, FadeIntoEachOther) {
  float level = 0;
  const Tensor row = run_tiled(kInput, Rgb({320, 64}), [&](const Rgb&) {
    return Tensor{{1, 12, 1}, std::vector<float>(12, level++)};
  });
  EXPECT_EQ(row.values.front(), 0);
  EXPECT_EQ(row.values.back(), level - 1);
  for (std::size_t i = 1; i < row.values.size(); ++i)
    EXPECT_LT(std::abs(row.values[i] - row.values[i - 1]), 0.5);
}

}  // namespace
}  // namespace fovea
