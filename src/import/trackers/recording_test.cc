// The real exports in ../shared, in their own coordinates. tests/test_import_trackers.py goes on to
// the pictures.

#include "import/trackers/recording.h"

#include <map>
#include <set>

#include "testing/helpers.h"

namespace fovea {
namespace {

using Counts = std::map<std::string, int>;

struct Sample {
  const char* file;
  Counts stimuli;
  std::size_t observers;
  Point first;
  double first_ms;
};

void check(const Sample& sample) {
  SCOPED_TRACE(sample.file);
  const ImportOptions options;
  const PictureIndex pictures({}, options);
  const auto file = test::shared() / "samples/eye-trackers" / sample.file;
  std::vector<RawFixation> kept =
      read_recording({TextFile::read(file), &pictures, &options}).fixations;
  std::erase_if(kept, [](const RawFixation& s) { return !s.point || !s.drop_reason.empty(); });

  Counts stimuli;
  std::set<std::string> observers;
  for (const RawFixation& fixation : kept) {
    ++stimuli[fixation.stimulus];
    observers.insert(fixation.observer);
  }
  ASSERT_EQ(stimuli, sample.stimuli);
  EXPECT_EQ(observers.size(), sample.observers);
  EXPECT_NEAR(kept[0].point.value_or(Point()).x, sample.first.x, 1e-5);
  EXPECT_NEAR(kept[0].point.value_or(Point()).y, sample.first.y, 1e-5);
  EXPECT_NEAR(kept[0].duration_ms.value_or(0), sample.first_ms, 0.01);
}

class SharedExports : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(test::shared())) GTEST_SKIP() << "Needs ../shared.";
  }
};

TEST_F(SharedExports, Tobii) {
  check({"tobii-pro-lab.tsv",
         {{"fixation.png", 7}, {"pizza.png", 54}, {"cereal.png", 30}},
         2,
         {0.5266, 0.3898},
         150});
  check({"tobii-studio-3.tsv", {{"http://www.example.com/", 94}}, 3, {520, 551}, 86});
  check({"tobii-studio-2.tsv", {{"SMI Label.bmp", 15}}, 1, {185, 132}, 458});
}

TEST_F(SharedExports, EyeLink) {
  check({"eyelink-fixation-report.txt",
         {{"29_A_1.jpeg", 347}, {"69_A_1.jpeg", 363}, {"37_A_1.jpeg", 295}},
         8,
         {513.8, 370.6},
         364});
  check({"eyelink-trial-var.asc",
         {{"MN_2.jpg", 11}, {"MN_3.jpg", 5}, {"FA_2.jpg", 4}},
         1,
         {508.8, 356.0},
         1592});
  check({"eyelink-imgload.asc", {{"Images/text.png", 2}}, 1, {868.5, 698.4}, 86});
  check({"eyelink-binocular.asc", {{"", 9}}, 1, {513.4, 393.3}, 828});
}

TEST_F(SharedExports, Gazepoint) {
  check({"gazepoint_fixations.csv",
         {{"page1-instructions", 45},
          {"page1", 15},
          {"page2", 4},
          {"page3", 4},
          {"page4-instructions", 36},
          {"calibration-verification-instructions", 26},
          {"calibration-verification-image", 20},
          {"page4-instructions-part2", 52},
          {"page4", 121}},
         1,
         {0.39773, 0.17748},
         165.3});
}

TEST_F(SharedExports, PupilLabs) {
  check({"fixations_on_surface_Infotainment.csv",
         {{"Infotainment", 50}},
         1,
         {0.26239, 0.78943},
         94.98});
  check({"pupil-cloud-marker-mapper.csv", {{"", 25}}, 2, {0.342627, 0.921271}, 125});
}

TEST_F(SharedExports, Smi) {
  check({"smi-begaze-events.txt", {{"P01-scrrec.avi", 200}}, 1, {951.83, 791.40}, 241.786});
}

}  // namespace
}  // namespace fovea
