#include "train/recipe_file.h"

#include <map>

#include "io/files.h"
#include "testing/helpers.h"
#include "train/core/schedule.h"

namespace fovea {
namespace {

constexpr const char* kRecipe = R"(batch = 4
[network]
backbone = "resnet18"
[[data]]
name = "a"
[[data]]
name = "b"
repeats = 2
[[stage]]
name = "frozen"
steps = 10
warmup = 4
rates = { decoder = 1 }
[[stage]]
name = "tuned"
steps = 20
decay = "cosine"
rates = { decoder = 1, backbone = 0.5, "backbone.layer1" = 0 }
)";

Recipe read(const std::string& from = "", const std::string& to = "") {
  std::string text = kRecipe;
  text.replace(text.find(from), from.size(), to);
  const test::Scratch scratch;
  write_file(scratch / "r.toml", text);
  return read_recipe(scratch / "r.toml");
}

testing::AssertionResult refuses(const std::string& from, const std::string& to,
                                 const std::string& words) {
  return test::fails_with(words, [&] { read(from, to); });
}

TEST(Recipe, NamesTheLineAndTheKeyOfAMistake) {
  EXPECT_TRUE(refuses("batch", "bacth", "r.toml:1: there is no key bacth"));
  EXPECT_TRUE(refuses("= 4", "= 0", "r.toml:1: batch must be a whole number from 1"));
  EXPECT_TRUE(refuses("= 4", "= 4.5", "r.toml:1: batch must be a whole number"));
  EXPECT_TRUE(refuses("= 4", "= true", "r.toml:1: batch must be a whole number"));
  EXPECT_TRUE(refuses("= 2", "= nan", "r.toml:8: repeats must be a number"));
  EXPECT_TRUE(refuses("= 4", "4", "r.toml:1: not TOML"));
  EXPECT_TRUE(refuses("steps = 10", "", "r.toml:9: the key steps is missing"));
  EXPECT_TRUE(refuses("cosine", "steps", "decay must be one of none, cosine, linear"));
  EXPECT_TRUE(refuses("resnet18", "resnet19", "r.toml:3: backbone must be one of dinov2_small,"));
  EXPECT_TRUE(refuses("layer1", "layer", "a rate for \"backbone.layer\", which is no part"));
  EXPECT_TRUE(refuses("decoder = 1 }", "decoder = 0 }", "stage frozen has no rate above 0"));
}

TEST(Recipe, ItsSettingsIgnoreCommentsButNotValues) {
  EXPECT_EQ(read().settings, read("batch = 4", "\xEF\xBB\xBF# A note.\r\nbatch=4").settings);
  EXPECT_NE(read().settings, read("batch = 4", "batch = 5").settings);
}

TEST(Recipe, APublishedNetworkTakesOnlyItsOwnKeys) {
  const std::string pyramid = "backbone = \"resnet18\"";
  EXPECT_TRUE(refuses(pyramid, "name = \"vgg\"", "r.toml:3: name must be one of deepnet, dva"));
  EXPECT_TRUE(refuses(pyramid, "name = \"dva\"\nwidth = 8", "r.toml:4: there is no key width"));
  EXPECT_TRUE(refuses(pyramid, "name = \"dva\"\n[input]\nwidth = 100", "multiples of 16"));
  EXPECT_TRUE(
      refuses(pyramid, "name = \"shallownet\"\n[input]\nwidth = 64", "only one input size"));
  const std::string dva = "name = \"dva\"\n";
  EXPECT_TRUE(refuses(pyramid, dva + "[ranks]\ndecoder = [4, 4]",
                      "ranks names \"decoder\", which is no layer"));
  EXPECT_TRUE(refuses(pyramid, dva + "[ranks]\n\"decoder.3.up1\" = [4]", "two ranks"));
  EXPECT_TRUE(refuses(pyramid, dva + "branches = [3]", "there is no key branches"));
  EXPECT_TRUE(refuses(pyramid, dva + "[input]\nmean = [0, 0, 0]", "the key deviation is missing"));
  EXPECT_TRUE(refuses(pyramid, dva + "[input]\nmean = [0]", "three numbers"));
}

TEST(Recipe, RefusesWhatCouldNotBeLearned) {
  EXPECT_TRUE(refuses("repeats = 2", "gaze = false", "need a [teacher]"));
  EXPECT_TRUE(refuses("resnet18", "dinov2_small", "a rate for \"backbone\", which is no part"));
  EXPECT_TRUE(refuses("repeats = 2", "cutmix = 0.5", "cutmix needs a [teacher]"));
  EXPECT_TRUE(refuses("resnet18\"", "dinov2_small\"\nblocks = [12]", "r.toml:4: blocks must be"));
}

TEST(Recipe, AllInTheRepositoryLearnFromTrainSplitsOnly) {
  int count = 0;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(FOVEA_SOURCE_DIR "/recipes")) {
    if (file.path().extension() != ".toml") continue;
    ++count;
    for (const Recipe::Data& data : read_recipe(file).data) {
      EXPECT_TRUE(data.name.ends_with("/train") || data.synthetic) << file;
    }
  }
  EXPECT_GE(count, 14);
}

TEST(LearningRates, WarmUpDecayAndFollowTheLongestMatch) {
  const Recipe recipe = read();
  EXPECT_EQ(LearningRates(recipe, 0).of("decoder.8.read.weight"), 0.25);
  EXPECT_EQ(LearningRates(recipe, 9).of("decoder.8.read.weight"), 1);
  EXPECT_EQ(LearningRates(recipe, 9).of("backbone.layer2.0.conv1.weight"), 0);
  EXPECT_EQ(LearningRates(recipe, 10).of("backbone.layer2.0.conv1.weight"), 0.5);
  EXPECT_EQ(LearningRates(recipe, 10).of("backbone.layer1.0.conv1.weight"), 0);
  EXPECT_NEAR(LearningRates(recipe, 20).of("decoder.8.read.weight"), 0.5, 1e-9);
}

TEST(LearningRates, FallAlongALineToTheirFloorWhileTheMomentumRises) {
  const Recipe falling = read("\"cosine\"", "\"linear\"\nfloor = 0.2");
  EXPECT_NEAR(LearningRates(falling, 15).of("decoder.8.read.weight"), 0.8, 1e-9);
  const Recipe rising = read("batch = 4", "final_momentum = 0.99\nmomentum_steps = 10");
  EXPECT_NEAR(LearningRates(rising, 5).momentum(), 0.945, 1e-9);
  EXPECT_NEAR(LearningRates(rising, 25).momentum(), 0.99, 1e-9);
}

TEST(Batches, AnEpochShowsEachPictureAsOftenAsAskedAndNeverMixesShapes) {
  const Recipe recipe = read();
  std::vector<GazeSet> sets(2);
  for (GazeSet& set : sets) {
    set.examples.resize(8);
    for (int i = 0; i < 8; ++i) set.examples[i].size = i < 4 ? Size{640, 480} : Size{480, 640};
  }
  Batches batches(recipe, sets);
  std::map<ExampleId, std::size_t> shown;
  for (int step = 0; step < 6; ++step) {
    const std::vector<ExampleId>& batch = batches.at(step);
    for (const ExampleId id : batch) {
      ++shown[id];
      EXPECT_EQ(id.index < 4, batch[0].index < 4);
    }
  }
  EXPECT_EQ(shown.size(), 16);
  for (const auto& [id, times] : shown) EXPECT_EQ(times, id.set + 1);
  EXPECT_TRUE(batches.at(40) == Batches(recipe, sets).at(40));
}

}  // namespace
}  // namespace fovea
