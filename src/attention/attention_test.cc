#include "fovea/attention.h"

#include "attention/crop.h"
#include "attention/foreground.h"
#include "attention/screens.h"
#include "attention/subjects.h"
#include "attention/text_lines.h"
#include "attention/watershed.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

constexpr Size kGrid = {80, 60};
constexpr Size kPicture = {800, 600};

struct Peak {
  Point at;
  float height;
  double sigma = 2;
};

Map peaks(std::initializer_list<Peak> all) {
  Map sum(kGrid);
  for (const auto& [at, height, sigma] : all) {
    const Map one = test::blob(kGrid, at, sigma);
    for (std::size_t i = 0; i < sum.values.size(); ++i) sum.values[i] += height * one.values[i];
  }
  return sum;
}

bool holds(Box box, Point point, double margin = 0) {
  return point.x - margin >= box.x && point.x + margin <= box.right() &&
         point.y - margin >= box.y && point.y + margin <= box.bottom();
}

TEST(Watershed, KeepsDistinctPeaksApartAndMergesAShoulder) {
  const std::vector<Basin> apart = watershed(peaks({{{20, 30}, 0.5F}, {{60, 30}, 1}}), 0.01F);
  ASSERT_EQ(apart.size(), 2);
  EXPECT_EQ(apart[0].cells, (Box{56, 26, 8, 8}));  // Two sigmas each way.
  EXPECT_EQ(apart[1].cells, (Box{16, 26, 8, 8}));
  EXPECT_EQ(watershed(peaks({{{20, 30}, 0.9F}, {{25, 30}, 1}}), 0.01F).size(), 1);
}

TEST(Regions, HaveTheDensitysMassAndItsRatioToTheirArea) {
  Map grid({2, 1});
  grid.values = {1, 3};
  const std::vector<Region> regions = measure_regions(
      {grid, kPicture}, {{"left", {0, 0, 400, 600}}, {"across", {300, 0, 200, 300}}});
  EXPECT_NEAR(regions[0].attention, 0.25, 1e-6);
  EXPECT_NEAR(regions[0].lift, 0.5, 1e-6);
  EXPECT_NEAR(regions[1].attention, 0.125, 1e-6);
  EXPECT_TRUE(test::fails_with(
      "is outside", [&] { measure_regions({grid, kPicture}, {{"past", {700, 0, 200, 10}}}); }));
}

TEST(Regions, WithoutBoxesAreTheHotSpotsByFallingAttention) {
  const std::vector<Region> spots =
      measure_regions({peaks({{{20, 30}, 1, 2}, {{60, 30}, 0.8F, 4}}), kPicture});
  ASSERT_EQ(spots.size(), 2);
  EXPECT_TRUE(holds(spots[0].box, {600, 300}));
  EXPECT_TRUE(holds(spots[1].box, {200, 300}));
}

TEST(Crops, AreTheLargestOfTheirShapeAndHoldTheSubjectWhereverItIs) {
  Random random(1);
  for (int i = 0; i < 30; ++i) {
    const Point at{random.uniform(5, 75), random.uniform(5, 55)};
    const std::vector<Crop> crops =
        choose_crops({peaks({{at, 1}}), kPicture}, {.shapes = {{1, 2}, {4, 1}}});
    EXPECT_EQ(crops[0].box.size(), (Size{300, 600}));
    EXPECT_EQ(crops[1].box.size(), (Size{800, 200}));
    for (const Crop& crop : crops) {
      EXPECT_TRUE(crop.box.is_part_of(kPicture));
      EXPECT_TRUE(holds(crop.box, {10 * at.x, 10 * at.y}, 40));
    }
  }
}

TEST(Crops, ChooseOneOfTwoSubjectsRatherThanCutBoth) {
  const Box box =
      choose_crops({peaks({{{25, 30}, 1}, {{55, 30}, 0.9F}}), kPicture}, {.shapes = {{1, 2}}})
          .front()
          .box;
  EXPECT_TRUE(holds(box, {250, 300}, 50));
  EXPECT_LT(box.right(), 500);
}

TEST(Crops, HoldWhatIsToBeKeptAndZoomToTheForeground) {
  const Prediction prediction(peaks({{{10, 30}, 1}}), kPicture);
  EXPECT_EQ(choose_crops(prediction, {.shapes = {{1, 2}}, .keep = {{700, 0, 100, 50}}})
                .front()
                .box.right(),
            800);
  Rgb product(kForegroundGrid, 240);
  for (int y = 32; y < 64; ++y) std::fill_n(&product.at(64, y), 3 * 32, 20);
  EXPECT_EQ(
      choose_crops(prediction, {.shapes = {{1, 1}}, .zoom = true}, product).front().box.size(),
      (Size{240, 240}));
}

Crop frame(const Map& density, std::vector<Head> heads, const CropOptions& options) {
  return choose_crops({density, kPicture, {}, std::move(heads)}, options).front();
}

TEST(Crops, HoldAHeadOrLeaveItOutWhereverTheGazeIs) {
  Random random(2);
  for (int i = 0; i < 50; ++i) {
    const Point at{random.uniform(5, 75), random.uniform(5, 55)};
    const Box head{static_cast<int>(random.below(700)), static_cast<int>(random.below(480)), 100,
                   120};
    for (const CropShape shape : {CropShape{1, 2}, CropShape{3, 1}}) {
      const Crop crop = frame(peaks({{at, 1, 12}}), {{head}}, {.shapes = {shape}});
      const double inside = fraction_inside(head, crop.box);
      EXPECT_TRUE(inside < 0.05 || inside > 0.95) << i << ' ' << inside;
    }
  }
}

TEST(Crops, LeaveNoBodyWithoutItsHead) {
  const Box head{350, 60, 100, 120};
  const Crop crop = frame(peaks({{{40, 13}, 0.3F}, {{40, 40}, 1}}), {{head}}, {.shapes = {{4, 1}}});
  EXPECT_EQ(fraction_inside(head, crop.box), 1);
  EXPECT_LE(crop.box.y, head.y - 20);
}

TEST(Crops, FrameAHeadThatIsTooLargeOnItsEyesOrPadIt) {
  const Box head{250, 100, 300, 400};
  const Map gaze = peaks({{{40, 40}, 1, 5}});  // On the mouth.
  const Crop cut = frame(gaze, {{head}}, {.shapes = {{5, 1}}});
  EXPECT_TRUE(cut.is_cut);
  EXPECT_TRUE(holds(cut.box, {400, 292}, 40)) << cut.box.y;
  const Crop padded = frame(gaze, {{head}}, {.shapes = {{5, 1}}, .pad = true});
  EXPECT_TRUE(padded.is_padded && !padded.is_cut);
  EXPECT_EQ(fraction_inside(head, padded.box), 1);
}

TEST(Crops, CutAHeadRatherThanShowNothing) {
  const Crop crop = frame(peaks({{{30, 38}, 1, 3}, {{55, 42}, 1, 3}}),
                          {{{200, 250, 200, 240}}, {{450, 320, 200, 240}}}, {.shapes = {{4, 1}}});
  EXPECT_TRUE(crop.is_cut);
  EXPECT_GT(crop.attention, 0.3);
}

TEST(Crops, SettleANearTieTheSameWay) {
  for (const float height : {0.998F, 1.0F, 1.002F})
    EXPECT_LT(frame(peaks({{{15, 30}, 1}, {{65, 30}, height}}), {}, {.shapes = {{1, 2}}}).box.x,
              100);
}

TEST(TextLines, AreRowsOfLettersAndNotBars) {
  Rgb picture({200, 100}, 255);
  const auto fill = [&](Box box, std::uint8_t level) {
    for (int y = box.y; y < box.bottom(); ++y)
      std::fill_n(&picture.at(box.x, y), 3 * box.width, level);
  };
  fill({20, 70, 150, 20}, 0);
  EXPECT_TRUE(find_text_lines(picture, picture.size).empty());
  for (int x = 20; x < 120; x += 20) {
    fill({x, 20, 14, 20}, 0);
    fill({x + 4, 24, 6, 12}, 255);
  }
  EXPECT_EQ(find_text_lines(picture, picture.size), (std::vector<Box>{{19, 19, 95, 21}}));
}

TEST(Foreground, IsFoundOnlyOnAPlainBackground) {
  Rgb picture(kForegroundGrid, 240);
  EXPECT_FALSE(find_foreground(picture, kPicture));
  for (int y = 32; y < 64; ++y) std::fill_n(&picture.at(64, y), 3 * 32, 20);
  EXPECT_EQ(find_foreground(picture, kPicture), (Box{400, 150, 200, 150}));
  Random random(1);
  for (std::uint8_t& value : picture.values) value = static_cast<std::uint8_t>(random.bits());
  EXPECT_FALSE(find_foreground(picture, kPicture));
}

TEST(Screens, CoverThePageAndTheLastEndsWithIt) {
  EXPECT_EQ(divide_into_screens({100, 250}, {50, 50}),
            (std::vector<Box>{{0, 0, 100, 100}, {0, 100, 100, 100}, {0, 150, 100, 100}}));
}

}  // namespace
}  // namespace fovea
