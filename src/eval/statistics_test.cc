#include "eval/statistics.h"

#include <gtest/gtest.h>
#include <algorithm>

namespace fovea {
namespace {

TEST(Statistics, TheIntervalIsAboutTwoStandardErrorsEachWay) {
  std::vector<double> values(400, 3);
  std::fill_n(values.begin(), 200, 1);  // Mean 2, standard error 1 / 20.
  const Bounds interval = bootstrap_interval(values);
  EXPECT_NEAR(interval.low, 2 - 1.96 / 20, 0.01);
  EXPECT_NEAR(interval.high, 2 + 1.96 / 20, 0.01);
}

TEST(Statistics, TheSignFlipTestGivesTheBinomialsTails) {
  EXPECT_EQ(sign_flip_p(std::vector<double>{0.1, 2, 0.3, 4, 5}), 2.0 / 32);
  EXPECT_EQ(sign_flip_p(std::vector<double>(30, 0)), 1);
  std::vector<double> tosses(100, 1);
  std::fill_n(tosses.begin(), 40, -1);
  EXPECT_NEAR(sign_flip_p(tosses), 0.0569, 0.008);
}

}  // namespace
}  // namespace fovea
