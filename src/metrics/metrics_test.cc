#include "metrics/metrics.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/random.h"
#include "metrics/roc.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

Field row_of(std::vector<double> values) {
  Field field({static_cast<int>(values.size()), 1});
  field.values = std::move(values);
  return field;
}

double outranks(double a, double b) { return (a > b ? 0.5 : 0) + (a >= b ? 0.5 : 0); }

// Few levels make many ties.
Field random_levels(Random& random, Size size, int levels) {
  Field field(size);
  for (double& value : field.values) value = static_cast<double>(random.below(levels));
  return field;
}

TEST(Metrics, MatchSumsDoneOnPaper) {
  const MapWithStats map(row_of({0, 1, 1, 2}));  // Mean 1, deviation sqrt(1/2), sum 4.
  const MapWithStats other(row_of({7, 5, 7, 5}));
  const std::vector<Point> gaze = {{3.9, 0}, {3, 0.5}, {1.2, 0}};
  const auto nss_under = [&](Protocol protocol) {
    return nss(map, count_fixations({4, 1}, gaze, protocol), protocol);
  };
  EXPECT_NEAR(nss_under(Protocol::tuebingen), 2.0 / 3 / std::sqrt(2.0 / 4), 1e-9);
  EXPECT_NEAR(nss_under(Protocol::mit), 1.0 / 2 / std::sqrt(2.0 / 3), 1e-9);
  EXPECT_NEAR(cc(map, other), -std::sqrt(0.5), 1e-9);
  EXPECT_NEAR(sim(map, other, Protocol::tuebingen), 5.0 / 24 + 1.0 / 4 + 5.0 / 24, 1e-9);
  EXPECT_NEAR(sim(map, other, Protocol::mit), 0.25, 1e-9);
  EXPECT_EQ(mask_scores(map, other), (Scores{{Metric::accuracy, 0.25},
                                             {Metric::mean_iou, 0.125},
                                             {Metric::weighted_iou, 0.125},
                                             {Metric::salient_iou, 0}}));
}

TEST(RocCounter, CountsThePairsThatAFixationWins) {
  Random random(1);
  for (const int levels : {2, 7, 300, 100'000}) {
    const Field map = random_levels(random, {37, 23}, levels);
    std::vector<Point> gaze(levels == 7 ? 1 : 90);
    for (Point& point : gaze) point = {random.uniform(0, 37), random.uniform(0, 23)};
    double wins = 0;
    for (const Point point : gaze) {
      const double fixated = map.at(static_cast<int>(point.x), static_cast<int>(point.y));
      for (const double value : map.values) wins += outranks(fixated, value);
    }
    const WeightedPixels fixated = count_fixations(map.size, gaze, Protocol::tuebingen);
    RocCounter roc(fixated, values_at(map, fixated));
    roc.add(map.values);
    EXPECT_NEAR(roc.auc(), wins / static_cast<double>(gaze.size() * map.size.area()), 1e-12);

    const RocCurve curve = roc.curve();
    EXPECT_TRUE(std::ranges::is_sorted(curve));
    const double area = (std::reduce(curve.begin(), curve.end()) - (curve[0] + curve[100]) / 2);
    EXPECT_NEAR(area / 100, roc.auc(), 0.005);
  }
}

TEST(RocCounter, EqualisedTenthsFollowTheRanksAlone) {
  Random random(2);
  for (const int levels : {3, 40, 1'000'000}) {
    const Field map = random_levels(random, {61, 47}, levels);
    Field ranks = map;
    for (double& rank : ranks.values) {
      const double value = rank;
      rank = 0;
      for (const double other : map.values) rank += outranks(value, other);
    }
    EXPECT_EQ(equalised_threshold_levels(map).values, threshold_levels(MapWithStats(ranks)).values);
  }
}

}  // namespace
}  // namespace fovea
