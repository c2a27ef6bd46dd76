#include "metrics/metrics.h"

#include <nlohmann/json.hpp>
#include <vector>

#include "core/files.h"
#include "fovea/dataset.h"
#include "fovea/image.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

TEST(Metrics, MatchSumsDoneOnPaper) {
  Map map({4, 1});
  map.values = {0, 1, 1, 2};  // Mean 1, deviation sqrt(1/2), sum 4.
  const std::vector<Point> gaze = {{3.9, 0}, {3, 0.5}, {1.2, 0}};
  EXPECT_NEAR(nss(map, gaze), 2.0 / 3 / std::sqrt(0.5), 1e-9);
  EXPECT_NEAR(auc(map, gaze), (3.5 + 3.5 + 2) / 12, 1e-9);
  EXPECT_NEAR(information_gain(map, gaze), 2.0 / 3, 1e-9);
  Map other = map;
  other.values = {7, 5, 7, 5};
  EXPECT_NEAR(cc(map, other), -std::sqrt(0.5), 1e-9);
}

TEST(Metrics, GiveAFlatMapTheScoreOfChance) {
  const std::vector<Point> gaze = {{1, 1}};
  for (const float level : {0.0F, 0.1F}) {
    const Map flat({7, 5}, level);
    EXPECT_EQ(nss(flat, gaze), 0);
    EXPECT_EQ(auc(flat, gaze), 0.5);
    EXPECT_EQ(information_gain(flat, gaze), 0);
    EXPECT_EQ(cc(flat, empirical_map(flat.size, gaze, 1)), 0);
  }
}

TEST(Metrics, MatchPysaliencyOnTheSharedReferenceCases) {
  const auto cases = std::filesystem::path(FOVEA_SOURCE_DIR) / "../shared/reference/metrics";
  if (!std::filesystem::exists(cases)) GTEST_SKIP() << "Needs ../shared.";

  for (const char* name : {"ordinary", "ties", "duplicates", "flat", "sizes", "png16", "outside"}) {
    const Dataset data = Dataset::open(cases / name);
    const auto all = nlohmann::json::parse(read_file(cases / name / "expected.json"));
    std::size_t scored = 0;
    for (const Stimulus& s : data.stimuli) {
      if (!s.has_gaze()) continue;
      SCOPED_TRACE(s.image);
      ++scored;
      const nlohmann::json& expected = all["tuebingen"]["images"].at(s.name);
      const Map map = Image::open(cases / name / "predicted" / (s.name + ".png")).levels();
      const Map truth = empirical_map(s.size, s.fixations, data.sigma_px.value_or(0));
      EXPECT_NEAR(nss(map, s.fixations), expected["nss"], 2e-4);
      EXPECT_NEAR(auc(map, s.fixations), expected["auc"], 1e-4);
      EXPECT_NEAR(information_gain(map, s.fixations), expected["ig"], 1e-3);
      EXPECT_NEAR(cc(map, truth), expected["cc"], 2e-4);
    }
    EXPECT_EQ(scored, all["tuebingen"]["images"].size());
  }
}

}  // namespace
}  // namespace fovea
