#include "train/degrade.h"

#include "testing/helpers.h"
#include "train/core/sample.h"

namespace fovea {
namespace {

TEST(Degrade, ACopyDiffersInDetailButNotAtAGlance) {
  Random random(1);
  Rgb coarse({9, 7});
  for (std::uint8_t& value : coarse.values) value = static_cast<std::uint8_t>(random.bits());
  Example example;
  example.size = {101, 75};
  example.picture = [&](Size size) { return resize(coarse, size); };
  example.fixations = {{50, 40}};
  const auto glance = [](const Rgb& picture) {
    const Rgb small = resize(picture, {6, 4});
    return std::vector<float>(small.values.begin(), small.values.end());
  };
  const Degradation degradation = degrade;
  for (int i = 0; i < 20; ++i) {
    const Sample s = make_sample(
        example, {{.crop = 0.7, .colour = 0.3}, {96, 64}, {12, 8}, Target::density, &degradation},
        random);
    const Rgb copy = s.degraded.value_or(s.picture);
    EXPECT_NE(copy.values, s.picture.values);
    EXPECT_LE(test::largest_difference(glance(copy), glance(s.picture)), 16);
  }
}

}  // namespace
}  // namespace fovea
