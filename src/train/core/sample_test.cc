#include "train/core/sample.h"

#include "testing/helpers.h"
#include "testing/synthetic_gaze.h"
#include "train/core/cutmix.h"
#include "train/core/schedule.h"

namespace fovea {
namespace {

using test::spot;

constexpr Size kSize = test::kSpotPicture;

TEST(Sample, PatchesAreLabelledByTheGazeAtTheirCentres) {
  Random random(1);
  const Example example = spot({36, 26}, {36, 26}, 0, random);
  const Sample whole = make_sample(example, {{}, kSize, kSize, Target::saliency}, random);
  const std::vector<Sample> patches = draw_patches(whole, {.scales = {100}, .side = 9}, random);
  ASSERT_EQ(patches.size(), 30);
  for (std::size_t i = 0; i < patches.size(); ++i) {
    EXPECT_EQ(patches[i].target.at(0, 0), i < 10 ? 1 : 0);
    EXPECT_EQ(patches[i].picture.at(4, 4) > 128, i < 10);
  }
}

TEST(Sample, ContrastivePatchesAreLabelledByTheOddsOfTheirDensity) {
  Random random(1);
  // The left quarter is white, and holds all of the density.
  Sample whole{.picture = Rgb({100, 100}), .target = Map({4, 1})};
  whole.target.at(0, 0) = 1;
  for (int y = 0; y < 100; ++y) std::ranges::fill(whole.picture.row(y).first(75), 255);
  const std::vector<Sample> patches =
      draw_contrastive_patches(whole, {.scales = {100}, .side = 1}, random);
  int white = 0;
  for (const Sample& patch : patches) {
    const bool is_white = patch.picture.at(0, 0) > 128;
    white += is_white ? 1 : 0;
    EXPECT_FLOAT_EQ(patch.target.at(0, 0), is_white ? 10.0F / (10 + 5) : 0);
  }
  EXPECT_NEAR(white, 10 + 5, 4);
}

TEST(Sample, TheTeachersCentreBiasLiesOverTheCrop) {
  Random random(1);
  Example example = spot({36, 26}, {36, 26}, 0, random);
  example.teacher = [] { return SoftLabel{Map({12, 8}, 1)}; };
  const Map bias = test::blob({15, 15}, {7.5, 7.5}, 3);
  for (int i = 0; i < 5; ++i) {
    const Sample sample = make_sample(
        example, {{.crop = 0.3}, {33, 33}, {33, 33}, Target::saliency, nullptr, &bias}, random);
    EXPECT_FLOAT_EQ(sample.target.at(16, 16), 1);
    EXPECT_LT(sample.target.at(0, 0), 0.4);
  }
}

TEST(Sample, TheGazeFollowsThePictureThroughCropsFlipsAndTurns) {
  Random random(1);
  Example example = spot({36, 26}, {36, 26}, 0, random);
  const auto centre = [](const auto& raster, int channels) {
    double x = 0;
    double y = 0;
    double total = 0;
    for (std::size_t i = 0; i < raster.values.size(); ++i) {
      const auto [row, column] = std::div(static_cast<int>(i) / channels, raster.size.width);
      x += raster.values[i] * (column + 0.5) / raster.size.width;
      y += raster.values[i] * (row + 0.5) / raster.size.height;
      total += raster.values[i];
    }
    return Point{x / total, y / total};
  };
  int flips = 0;
  for (int i = 0; i < 40; ++i) {
    if (i == 20) example.map = [] { return test::blob({48, 32}, {18, 13}, 2); };
    const Sample sample = make_sample(example, {{.crop = 0.8}, {64, 64}, {16, 16}}, random);
    EXPECT_NEAR(centre(sample.target, 1).x, centre(sample.picture, 3).x, 0.005);
    EXPECT_NEAR(centre(sample.target, 1).y, centre(sample.picture, 3).y, 0.005);
    flips += sample.across.length < 0 ? 1 : 0;

    const Sample turned = make_sample(
        example, {{.rotate = 30, .shift = 3}, {64, 64}, {64, 64}, Target::saliency}, random);
    EXPECT_NEAR(centre(turned.target, 1).x, centre(turned.picture, 3).x, 0.015);
    EXPECT_NEAR(centre(turned.target, 1).y, centre(turned.picture, 3).y, 0.015);
    EXPECT_NEAR(std::ranges::max(turned.target.values), 1, 0.1);
  }
  EXPECT_NEAR(flips, 20, 10);
}

TEST(Sample, ALongPageIsLearnedInTheTilesInWhichItIsServed) {
  Recipe recipe;
  recipe.input = {.pixels = 384 * 288, .min_side = 256, .max_side = 16384, .window = 448};
  const Size page{1280, 12800};
  const Frame frame = choose_frame(recipe, page);
  EXPECT_EQ(frame.input, (Size{448, 256}));
  EXPECT_EQ(frame.extent.x, 1);
  EXPECT_NEAR(frame.extent.y * page.height / page.width, 256.0 / 448, 1e-9);
}

TEST(Sample, ABucketCropsAPictureAndDoesNotStretchIt) {
  Recipe recipe;
  recipe.input.multiple = 2;
  recipe.augment.buckets = {0.75, 1, 1.333};
  Random random(1);
  const Example example = spot({48, 32}, {48, 32}, 0, random);  // Its aspect is 1.5.
  const Frame frame = choose_frame(recipe, kSize);
  EXPECT_EQ(frame.input, (Size{384, 288}));
  const Sample sample = make_sample(
      example, {.augment = {}, .input = frame.input, .logits = {48, 36}, .extent = frame.extent},
      random);
  EXPECT_EQ(sample.down.length, 1);
  EXPECT_NEAR(std::abs(sample.across.length) * 1.5, 384.0 / 288, 0.01);
}

TEST(Sample, CutMixPastesOtherPicturesAndDropsTheLabels) {
  Random random(1);
  const auto plain = [](std::uint8_t level) {
    return Example{kSize, [level](Size size) { return Rgb(size, level); }, {{1, 1}}};
  };
  const Example black = plain(0);
  const Example white = plain(255);
  double light = 0;
  for (int i = 0; i < 40; ++i) {
    const Example mixed =
        cutmix(black, [&]() -> const Example& { return white; }, {64, 48}, true, random);
    EXPECT_FALSE(mixed.has_gaze());
    const Rgb picture = mixed.picture(mixed.size);
    light += static_cast<double>(std::ranges::count(picture.values, 255)) / (40 * 64 * 48 * 3);
  }
  EXPECT_NEAR(light, 0.22, 0.1);
}

}  // namespace
}  // namespace fovea
