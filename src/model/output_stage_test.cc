#include "model/output_stage.h"

#include <numeric>
#include "testing/backends.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(OutputStage, GivesADensityEvenForHugeLogits) {
  Map logits({8, 6}, 1e4F);
  logits.at(2, 3) = 2e4F;
  const Map density = test::postprocess(OutputStage(), logits);
  EXPECT_NEAR(std::accumulate(density.values.begin(), density.values.end(), 0.0), 1, 1e-6);
}

TEST(OutputStage, ASoftMasksMapUndoesTheClassWeightsAndItsMaskHasAThreshold) {
  const OutputStage stage{
      .kind = OutputKind::soft_mask, .shift = std::log(9.0), .threshold = 0.5, .refine = 1};
  const auto [map, margin, heads] = test::postprocess(stage, Tensor{{1, 2, 2}, {5, 5, 1, 3}});
  EXPECT_NEAR(map.at(0, 0), 0.1, 1e-6);
  EXPECT_EQ(margin.values, (std::vector<float>{-0.5F, 1.5F}));
}

TEST(OutputStage, RegressionsAreStretchedOrClipped) {
  const Tensor output{{1, 3, 1}, {-2, 0, 3}};
  const OutputStage stretched{.kind = OutputKind::stretched, .refine = 1};
  EXPECT_EQ(test::postprocess(stretched, output).map.values, (std::vector<float>{0, 2, 5}));
  const OutputStage clipped{.kind = OutputKind::clipped, .offset = kMidGrey, .refine = 1};
  EXPECT_EQ(test::postprocess(clipped, output).map.values,
            (std::vector<float>{0, 127.0F / 255, 1}));
}

TEST(OutputStage, AHardMaskIsBlurredAndATieIsBackground) {
  const OutputStage stage{.kind = OutputKind::hard_mask, .blur = 1, .refine = 1};
  Tensor logits{{1, 9, 2}, std::vector<float>(18, 7)};
  EXPECT_EQ(std::ranges::max(test::postprocess(stage, logits).map.values), 0);
  logits.values[9] = 100;
  const auto [map, margin, heads] = test::postprocess(stage, logits);
  EXPECT_EQ(std::ranges::count_if(margin.values, [](float v) { return v > 0; }), 1);
  EXPECT_NEAR(map.at(5, 0) / map.at(4, 0), std::exp(-0.5), 1e-5);
  EXPECT_EQ(map.at(7, 0), 0);
}

}  // namespace
}  // namespace fovea
