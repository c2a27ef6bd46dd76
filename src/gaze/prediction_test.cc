#include "fovea/prediction.h"

#include <numeric>

#include "imgproc/overlay.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

Prediction one_blob() { return {test::blob({40, 30}, {10.5, 20.5}, 2), {200, 150}}; }

TEST(Prediction, EveryOutputPeaksAtTheFocus) {
  const Prediction prediction = one_blob();
  EXPECT_EQ(prediction.focus().x, 52);
  EXPECT_EQ(prediction.focus().y, 102);
  const Map density = prediction.density();
  EXPECT_EQ(density.at(52, 102), std::ranges::max(density.values));
  EXPECT_NEAR(std::accumulate(density.values.begin(), density.values.end(), 0.0), 1, 1e-6);
  EXPECT_EQ(prediction.heat_map().at(52, 102), 255);
  EXPECT_EQ(prediction.heat_map().at(150, 20), 0);
}

TEST(Prediction, TheMaskIsWhatLiesAboveHalfThePeak) {
  // A Gaussian is above half its peak over an area of 2 pi ln(2) sigma^2, here with sigma 10.
  EXPECT_NEAR(static_cast<double>(std::ranges::count(one_blob().mask().values, 255)), 436, 20);
  EXPECT_EQ(std::ranges::max(Prediction(Map({7, 5}, 1), {50, 33}).mask().values), 0);
}

TEST(Prediction, AModelsOwnMaskTakesItsPlace) {
  Map margin({2, 1}, -3);
  margin.at(1, 0) = 1;
  const Grey mask = Prediction(one_blob().grid(), {200, 150}, margin).mask();
  // The margin crosses 0 three quarters of the way from one cell's centre to the other's.
  EXPECT_EQ(mask.at(124, 70), 0);
  EXPECT_EQ(mask.at(125, 70), 255);
  EXPECT_EQ(std::ranges::count(mask.values, 255), 75 * 150);
}

TEST(Prediction, RefusesAGridThatIsNoDensity) {
  EXPECT_TRUE(
      test::fails_with("not negative", [] { const Prediction p(Map({2, 2}, -1), {4, 4}); }));
}

TEST(Overlay, HotterIsAlwaysLighter) {
  double before = -1;
  for (int step = 0; step <= 32; ++step) {
    const auto [r, g, b] = heat_colour(step / 32.0);
    const double luminance =
        0.2126 * std::pow(r, 2.2) + 0.7152 * std::pow(g, 2.2) + 0.0722 * std::pow(b, 2.2);
    EXPECT_GT(luminance, before) << step;
    before = luminance;
  }
}

}  // namespace
}  // namespace fovea
