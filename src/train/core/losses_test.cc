#include "train/core/losses.h"

#include <numbers>

#include "metrics/metrics.h"
#include "testing/backends.h"
#include "testing/helpers.h"
#include "train/core/map_losses.h"
#include "train/core/optimiser.h"

namespace fovea {
namespace {

// Two pictures, each a row of four pixels of which the first is salient.
std::vector<Sample> samples() {
  Sample sample;
  sample.target = Map({4, 1});
  sample.target.values = {0.5F, 0.4F, 0, 0};
  return {sample, sample};
}

at::Tensor everywhere(const std::vector<float>& logits) {
  return to_torch(Tensor{{1, std::ssize(logits), 1, 1}, logits}).expand({2, -1, 1, 4});
}

TEST(Losses, TwoClassesAreWeightedAndTheBranchesAveraged) {
  const float odds = std::log(3.0F);
  const std::vector logits = {everywhere({1 + odds, 1}), everywhere({0, 0}), everywhere({2, 2})};
  const Loss balanced = two_class_loss(logits, samples(), 0.25);
  const double fused = -0.5 * std::log(0.25) - 0.5 * std::log(0.75);
  EXPECT_NEAR(balanced.sum.item<double>(), 2 * (fused + std::numbers::ln2), 1e-5);
  EXPECT_EQ(balanced.score.item<double>(), 0.75);
  const Loss plain = two_class_loss(std::span(logits).first(1), samples(), 0.5);
  EXPECT_NEAR(plain.sum.item<double>(), 2 * (-0.25 * std::log(0.25) - 0.75 * std::log(0.75)), 1e-5);
}

TEST(Losses, SigmoidsAreSummedAgainstTheSoftTarget) {
  const std::vector logits = {everywhere({std::log(3.0F)}), everywhere({0})};
  const double fused = -0.225 * std::log(0.75) - 0.775 * std::log(0.25);
  EXPECT_NEAR(sigmoid_loss(logits, samples()).sum.item<double>(), 2 * (fused + std::numbers::ln2),
              1e-5);
}

TEST(Losses, SquaredErrorsAreAveragedOrSummed) {
  EXPECT_NEAR(stretched_loss(everywhere({0.5F}), samples()).sum.item<double>(), 2 * 0.51 / 4, 1e-6);
  double sum = 0;
  for (const double level : {0.5, 0.4, 0.0, 0.0}) sum += std::pow(255 * level / 128 - 1, 2);
  EXPECT_NEAR(clipped_loss(everywhere({1}), samples()).sum.item<double>(), 2 * sum / 2, 1e-5);
}

TEST(Losses, NssIsThatOfTheServedMapAndKlIsLeastAtTheTarget) {
  constexpr Size kSize{24, 16};
  const std::vector<Point> gaze = {{7.5, 5.5}, {10.5, 8.5}};
  Sample sample{.target = test::blob(kSize, {8, 6}, 4)};
  sample.fixations = splat_points(gaze, kSize, {0, 1}, {0, 1}, kSize);
  for (const OutputStage& stage : {OutputStage{.kind = OutputKind::sigmoid, .refine = 1},
                                   OutputStage{.kind = OutputKind::stretched, .blur = 1},
                                   OutputStage{.kind = OutputKind::clipped, .refine = 1}}) {
    const auto loss = [&](const Map& output, double kl, double nss) {
      const at::Tensor logits = to_torch(to_tensor(output)).view({1, 1, 16, 24});
      return map_loss(logits, stage, {&sample, 1}, {.kl = kl, .nss = nss}).item<double>();
    };
    const Map aside = test::blob(kSize, {12, 6}, 4);
    EXPECT_NEAR(-loss(aside, 0, 1), nss(test::postprocess(stage, aside), gaze), 0.02);
    EXPECT_LT(loss(sample.target, 1, 0), loss(aside, 1, 0) - 0.04);
    if (stage.kind != OutputKind::sigmoid) {
      EXPECT_NEAR(loss(sample.target, 1, 0), 0, 0.05);
    }
  }
}

TEST(Losses, IouIsThatOfEachSamplesMask) {
  Sample sample{.target = Map({100, 4})};
  std::ranges::fill(sample.target.row(0), 1);
  sample.fixations = sample.target;
  // The first two rows are marked, and the first is salient.
  const at::Tensor margins = to_torch(Tensor{{1, 2, 4, 1}, {0, 0, 9, 9, 9, 9, 0, 0}});
  const at::Tensor loss =
      map_loss(margins.expand({2, -1, -1, 100}), {.kind = OutputKind::soft_mask},
               std::vector{sample, sample}, {.iou = 1});
  EXPECT_NEAR(-loss.item<double>(), 2 * 0.5, 0.01);
}

TEST(Optimiser, MuonStepsAsFarInWeakDirectionsAsInStrongOnes) {
  Recipe recipe;
  recipe.optimiser = Recipe::Optimiser::muon;
  recipe.stages = {{"only", 1, 0, Recipe::Decay::none, {{"c", 0.1}}}};
  TorchWeights w = to_torch(Weights{{"c.weight", {{2, 3, 1, 1}, std::vector<float>(6)}}});
  const at::Tensor gradient = to_torch(Tensor{{2, 3, 1, 1}, {50, 0, 0, 0, -1, 0}});
  w["c.weight"].set_requires_grad(true).mul(gradient).sum().backward();
  optimise(w, std::vector<std::string>{"c.weight"}, recipe, LearningRates(recipe, 0));
  const std::vector<float> expected = {-0.1F, 0, 0, 0, 0.1F, 0};
  EXPECT_LT(test::largest_difference(from_torch(w["c.weight"]).values, expected), 0.035);
}

TEST(Optimiser, NesterovLooksAheadAndAMaxNormShortensOnlyLongFilters) {
  Recipe recipe;
  recipe.optimiser = Recipe::Optimiser::nesterov;
  recipe.momentum = 0.5;
  recipe.clip = 0;
  recipe.max_norm = {{"c", 2}};
  recipe.stages = {{"only", 1, 0, Recipe::Decay::none, {{"c", 0.1}}}};
  TorchWeights w = to_torch(Weights{{"c.weight", {{2, 1, 1, 1}, {1, 10}}}});
  w["c.weight"].set_requires_grad(true).mul(2).sum().backward();
  optimise(w, std::vector<std::string>{"c.weight"}, recipe, LearningRates(recipe, 0));
  EXPECT_LT(test::largest_difference(from_torch(w["c.weight"]).values, std::vector{0.7F, 2.0F}),
            1e-5);
}

TEST(Optimiser, SgdHasMomentumDecaysKernelsAndCanHurryBiases) {
  Recipe recipe;
  recipe.optimiser = Recipe::Optimiser::sgd;
  recipe.momentum = 0.5;
  recipe.weight_decay = 0.1;
  recipe.bias_rate = 2;
  recipe.clip = 0;
  recipe.stages = {{"only", 2, 0, Recipe::Decay::none, {{"c", 0.1}}}};
  TorchWeights w = to_torch(Weights{{"c.weight", {{1, 1, 1, 1}, {10}}}, {"c.bias", {{1}, {10}}}});
  const std::vector<std::string> names = {"c.weight", "c.bias"};
  for (int step = 0; step < 2; ++step) {
    for (const std::string& name : names) w[name].set_requires_grad(true).mul(3).sum().backward();
    optimise(w, names, recipe, LearningRates(recipe, step));
  }
  EXPECT_NEAR(w["c.weight"].item<double>(), 10 - 0.1 * 4 - 0.1 * (0.5 * 4 + 3.96), 1e-5);
  EXPECT_NEAR(w["c.bias"].item<double>(), 10 - 0.2 * 3 - 0.2 * (0.5 * 3 + 3), 1e-5);
}

}  // namespace
}  // namespace fovea
