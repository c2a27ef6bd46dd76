#include "imgproc/resample.h"

#include <numeric>

#include "testing/helpers.h"

namespace fovea {
namespace {

double sum(const Map& map) { return std::accumulate(map.values.begin(), map.values.end(), 0.0); }

TEST(Resize, KeepsAFlatMapFlatBetweenAnySizes) {
  for (const Size from : {Size{1, 1}, Size{2, 37}, Size{100, 3}}) {
    for (const Size to : {Size{1, 1}, Size{5, 4}, Size{301, 2}}) {
      for (const Interpolation kind : {Interpolation::linear, Interpolation::cubic}) {
        EXPECT_LT(
            test::largest_difference(resize(Map(from, 3), to, kind).values, Map(to, 3).values),
            1e-5);
      }
    }
  }
}

TEST(Resize, MovesNothing) {
  const Map small = test::blob({40, 30}, {13, 17}, 3);
  const Map large = test::blob({120, 90}, {39, 51}, 9);
  EXPECT_LT(test::largest_difference(resize(small, large.size, Interpolation::cubic).values,
                                     large.values),
            0.01);
  EXPECT_LT(test::largest_difference(resize(large, small.size, Interpolation::cubic).values,
                                     small.values),
            0.01);
}

TEST(Resize, AveragesStripesTooFineToKeep) {
  Rgb stripes({90, 9});
  for (int y = 0; y < 9; ++y) {
    for (int x = 0; x < 90; x += 2) stripes.at(x, y, 1) = 200;
  }
  const Rgb small = resize(stripes, {30, 3});
  EXPECT_EQ(small.at(15, 1, 0), 0);
  EXPECT_NEAR(small.at(15, 1, 1), 100, 4);
  EXPECT_EQ(small.at(15, 1, 2), 0);
}

TEST(Blur, LosesMassOverAZeroBorderButNotOverAMirror) {
  Map corner({20, 10});
  corner.at(0, 0) = 1;
  for (const double sigma : {2.0, 50.0}) {
    EXPECT_NEAR(sum(blur(corner, sigma, Border::mirror)), 1, 1e-5);
    EXPECT_LT(sum(blur(corner, sigma, Border::zero)), 0.4);
  }
}

}  // namespace
}  // namespace fovea
