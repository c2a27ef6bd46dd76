#include "eval/ceiling.h"

#include <vector>

#include "base/random.h"
#include "metrics/metrics.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

ImageGroundTruth prepare_ground_truth(const Gaze& gaze, const MapWithStats& centre) {
  return {.size = gaze.size,
          .metrics = {Metric::auc, Metric::nss, Metric::ig},
          .with_curve = true,
          .fixations = count_fixations(gaze.size, gaze.fixations, Protocol::tuebingen),
          .baseline = [size = gaze.size](auto) { return 1 / static_cast<double>(size.area()); },
          .centre = &centre};
}

// Four observers, whose ten fixations each fall round one place.
class CeilingTest : public testing::Test {
 protected:
  static constexpr Size kSize = {400, 300};

  CeilingTest() {
    Random random(3);
    for (int i = 0; i < 40; ++i) observers.push_back(i % 4);
    for (std::vector<Point>& own : points) {
      const Point place{random.uniform(60, 340), random.uniform(60, 240)};
      while (own.size() < observers.size()) {
        own.push_back({place.x + random.uniform(-59, 59), place.y + random.uniform(-59, 59)});
      }
      pictures.push_back({kSize, own, observers});
    }
  }

  std::vector<int> observers;
  std::vector<std::vector<Point>> points{5};
  std::vector<Gaze> pictures;
};

TEST_F(CeilingTest, ScoresEachObserverOnTheWholeMapOfTheOthers) {
  const Mixture mixture{0.04, 0.2};
  const MapWithStats centre(CentreBias(pictures, 1).without(0).field(kSize));
  Outcome expected;
  for (int observer = 0; observer < 4; ++observer) {
    std::vector<Point> own;
    std::vector<Point> others;
    for (std::size_t i = 0; i < observers.size(); ++i) {
      (observers[i] == observer ? own : others).push_back(points[0][i]);
    }
    Field map = empirical_map(kSize, count_fixations(kSize, others, Protocol::tuebingen),
                              mixture.width * kSize.width, Protocol::tuebingen);
    const double to_shares = MapWithStats(map).normaliser(Protocol::tuebingen).scale;
    for (std::size_t i = 0; i < map.values.size(); ++i) {
      map.values[i] = 0.8 * to_shares * map.values[i] + 0.2 * centre[i];
    }
    expected.add(score_map(map, prepare_ground_truth({kSize, own}, centre)), 0.25);
  }
  const auto [scores, curve] =
      score_ceiling(pictures[0], mixture, prepare_ground_truth(pictures[0], centre));
  EXPECT_EQ(curve.at(0), 0);
  EXPECT_NEAR(curve.at(10), expected.curve.at(10), 0.03);
  ASSERT_EQ(scores.size(), 3);
  for (const auto& [metric, value] : scores) EXPECT_NEAR(value, expected.scores.at(metric), 1e-3);
}

TEST_F(CeilingTest, FitsTheMixtureWithTheBestGain) {
  const CentreBias bias(pictures, 1);
  const auto gain = [&](Mixture mixture) {
    double sum = 0;
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      const MapWithStats centre(bias.without(i).field(kSize));
      sum += score_ceiling(pictures[i], mixture, prepare_ground_truth(pictures[i], centre))
                 .scores[Metric::ig];
    }
    return sum;
  };
  const Mixture best = fit_ceiling(pictures, bias, 2);
  EXPECT_GT(gain(best), gain({best.width * 1.2, best.share}));
  EXPECT_GT(gain(best), gain({best.width / 1.2, best.share}));
  EXPECT_GT(gain(best), gain({best.width, best.share + 0.05}));
}

TEST(FloorAndCeiling, MatchPysaliencyOnTheSharedReferenceCase) {
  if (!std::filesystem::exists(test::shared())) GTEST_SKIP() << "Needs ../shared.";
  const Dataset data = Dataset::open(test::shared() / "reference/metrics/ordinary");
  std::vector<Gaze> pictures;
  pictures.reserve(data.stimuli.size());
  for (const Stimulus& s : data.stimuli) pictures.push_back({s.size, s.fixations, s.observers});
  const CentreBias bias(pictures, 1, Mixture{0.08, 0.01});
  Outcome floor;
  Outcome ceiling;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    const MapWithStats centre(bias.without(i).field(pictures[i].size));
    const ImageGroundTruth truth = prepare_ground_truth(pictures[i], centre);
    floor.add(score_density(centre, {}, truth), 1.0 / 6);
    ceiling.add(score_ceiling(pictures[i], {0.02, 0.15}, truth), 1.0 / 6);
  }
  EXPECT_NEAR(floor.scores[Metric::ig], 0.3879, 1e-3);
  EXPECT_NEAR(floor.scores[Metric::nss], 0.7163, 1e-3);
  EXPECT_NEAR(floor.scores[Metric::auc], 0.7156, 1e-3);
  EXPECT_NEAR(ceiling.scores[Metric::ig], 2.9070, 1e-3);
  EXPECT_NEAR(ceiling.scores[Metric::nss], 4.1669, 1e-3);
  EXPECT_NEAR(ceiling.scores[Metric::auc], 0.9390, 1e-3);
}

}  // namespace
}  // namespace fovea
