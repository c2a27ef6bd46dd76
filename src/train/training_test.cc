#include "train/core/training.h"

#include <stdexcept>

#include "fovea/predictor.h"
#include "graph/weights.h"
#include "io/files.h"
#include "metrics/metrics.h"
#include "model/model.h"
#include "testing/backends.h"
#include "testing/helpers.h"
#include "testing/synthetic_gaze.h"
#include "train/core/output_head.h"
#include "train/feature_cache.h"

namespace fovea {
namespace {

using test::spots;

constexpr Size kSize = test::kSpotPicture;

class Training : public testing::Test {
 protected:
  Training() {
    recipe.batch = 4;
    recipe.architecture = "resnet18";
    recipe.network_options = {.width = 16, .dropout = 0.1F};
    recipe.input = {.pixels = 96 * 64, .min_side = 32};
    recipe.augment = {.flip = true, .crop = 0.8, .colour = 0.1};
    recipe.consistency = {.count = 1, .weight = 1};
    recipe.storage = Storage::fp32;
    recipe.data = {{.name = "spots"}};
    recipe.validation = {"others"};
    recipe.stages = {
        {"frozen", 4, 0, Recipe::Decay::none, {{"decoder", 1e-2}, {"output", 1e-2}}},
        {"tuned", 6, 2, Recipe::Decay::cosine, {{"decoder", 1e-2}, {"backbone.layer2", 1e-4}}}};
  }

  TrainingSummary run(const std::string& name, TrainingOptions options = {}) {
    options.model = scratch / name;
    options.degrade = test::coarsen;
    options.threads = 1;  // Tests run side by side.
    return train(recipe, data, options);
  }

  Model model(const std::string& name) { return decode_model(read_file(scratch / name), name); }

  test::Scratch scratch;
  Recipe recipe;
  TrainingData data{{spots(1)}, {spots(2)}};
};

TEST_F(Training, LearnsWherePeopleLookAndOneDnnServesTheSame) {
  recipe.stages = {{"frozen", 60, 5, Recipe::Decay::cosine, {{"decoder", 1e-2}, {"output", 2e-2}}}};
  const TrainingSummary summary = run("model");
  EXPECT_GT(summary.nss.at(0), 4);

  const Predictor predictor(scratch / "model");
  double served = 0;
  for (const Example& example : data.validation[0].examples) {
    const Map density = predictor.predict(Image::from_pixels(example.picture(kSize))).density();
    served += nss(density, example.fixations) / 16;
  }
  EXPECT_NEAR(served, summary.nss[0], 0.03);
}

TEST_F(Training, LearnsFromATeacherWhereThereIsNoGaze) {
  for (Example& example : data.train[0].examples) {
    test::add_teacher(example);
    example.fixations.clear();
  }
  recipe.teacher = Recipe::Teacher();
  recipe.stages = {{"frozen", 60, 5, Recipe::Decay::cosine, {{"decoder", 1e-2}}}};
  EXPECT_GT(run("model").nss.at(0), 3);
}

TEST_F(Training, AnOnlineTeacherPassesOnItsDensitiesAndItsHeads) {
  for (Example& example : data.train[0].examples) {
    const Point at = example.fixations[0];
    const Box box{static_cast<int>(at.x) - 12, static_cast<int>(at.y) - 12, 24, 24};
    example.heads = std::vector{Head{box}};
  }
  recipe.network_options.heads = true;
  recipe.consistency = {};
  recipe.stages = {{"frozen", 150, 5, Recipe::Decay::cosine, {{"decoder", 1e-2}}}};
  run("teacher");

  data.online_teacher = model("teacher");
  data.teachers_input = recipe.input;
  for (Example& example : data.train[0].examples) example = {example.size, example.picture};
  recipe.teacher = {.model = "", .online = true};
  recipe.data[0].cutmix = 0.2;
  recipe.input.pixels = 160 * 96;  // So its cells are not the teacher's.
  EXPECT_GT(run("student").nss.at(0), 3);
  Random random(1);
  const Rgb picture = test::spot({40, 30}, {}, 0, random).picture(kSize);
  const std::vector<Head> heads =
      Predictor(scratch / "student").predict(Image::from_pixels(picture)).heads();
  ASSERT_FALSE(heads.empty());
  EXPECT_NEAR(heads[0].box.x + heads[0].box.width / 2.0, 40, 5);
  EXPECT_NEAR(heads[0].box.width, 24, 5);
}

TEST_F(Training, AReadoutLearnsTheSameFromCachedFeaturesAsFromItsBackbone) {
  recipe.architecture = "dinov2_small";
  recipe.network_options = {.width = 16, .blocks = {0}, .scales = {0.5}};
  recipe.input = {.pixels = 84 * 56, .min_side = 28, .multiple = 28};
  recipe.augment = {.flip = false};
  recipe.consistency = {};
  recipe.stages = {{"readout", 100, 5, Recipe::Decay::cosine, {{"decoder", 1e-2}}}};
  std::vector<double> losses;
  TrainingOptions keeping;
  keeping.on_step = [&](const LogRow& row, int) { losses.push_back(row.loss); };
  // Only the first steps can be compared: differences in rounding grow.
  run("anew", {.model = {}, .steps = 3, .on_step = keeping.on_step});

  TensorCache cache(scratch / "kept", 1'000'000'000);
  keeping.cache_features = [&](const Network& network, const Weights& weights) {
    return cached_features(network, weights, cache);
  };
  EXPECT_GT(run("first", keeping).nss.at(0), 2);
  for (std::size_t step = 0; step < 3; ++step) EXPECT_NEAR(losses[3 + step], losses[step], 0.02);
  const std::vector<std::filesystem::path> kept(
      std::filesystem::recursive_directory_iterator(scratch / "kept"), {});
  EXPECT_EQ(kept.size(), 2 * (1 + 16 + 16));
  write_file(kept.back(), "damaged");
  run("second", keeping);
  EXPECT_TRUE(read_file(scratch / "first") == read_file(scratch / "second"));
}

TEST_F(Training, AKilledOrStoppedRunEndsWhereAnUnbrokenOneDoes) {
  recipe.checkpoint_every = 3;
  recipe.validate_every = 4;
  run("unbroken");

  TrainingOptions dying;
  dying.on_step = [](const LogRow& row, int) {
    if (row.step == 5) throw std::logic_error("killed");
  };
  EXPECT_THROW(run("broken", dying), std::logic_error);
  EXPECT_FALSE(std::filesystem::exists(scratch / "broken"));
  EXPECT_TRUE(test::fails_with("stopped at step 3. Add resume", [&] { run("broken"); }));
  run("broken", {.model = {}, .steps = 7, .resume = true});
  EXPECT_TRUE(test::fails_with("stopped at step 7. Add resume", [&] { run("broken"); }));
  run("broken", {.model = {}, .resume = true});

  for (const std::string suffix : {"", ".checkpoint"}) {
    EXPECT_TRUE(read_file(scratch / ("broken" + suffix)) ==
                read_file(scratch / ("unbroken" + suffix)))
        << suffix;
  }
}

TEST_F(Training, DoesNotResumeWithAnotherRecipeOrOtherData) {
  run("model", {.model = {}, .steps = 1});
  const auto resume = [&] { run("model", {.model = {}, .resume = true}); };
  data.train[0].examples[0].fixations.pop_back();
  EXPECT_TRUE(test::fails_with("made with other data", resume));
  recipe.settings = "changed";
  EXPECT_TRUE(test::fails_with("made with another recipe", resume));
}

// Computes in fp32. If it is not faithful, its network gives the same logit everywhere.
class FakeInt8 : public Backend {
 public:
  explicit FakeInt8(bool is_faithful) : is_faithful_(is_faithful) {}

  [[nodiscard]] std::shared_ptr<const CompiledGraph> compile(
      const Graph& graph, Weights weights, Precision precision,
      const Calibration& calibration) const override {
    EXPECT_EQ(precision, Precision::int8);
    EXPECT_FALSE(calibration.empty());
    if (!is_faithful_) std::ranges::fill(weights.at("decoder.logits.weight").values, 0);
    return cpu_backend().compile(graph, std::move(weights), Precision::fp32, {});
  }

 private:
  bool is_faithful_;
};

TEST_F(Training, ValidatesInInt8AndDropsACalibrationThatLosesTooMuch) {
  recipe.int8_pictures = 8;
  recipe.stages = {{"frozen", 30, 5, Recipe::Decay::cosine, {{"decoder", 1e-2}}}};
  for (const bool has_validation : {true, false}) {
    if (!has_validation) data.validation.clear();
    for (const bool is_faithful : {true, false}) {
      TrainingOptions options;
      const FakeInt8 backend(is_faithful);
      options.int8_backend = &backend;
      std::vector<double> validated;
      options.on_step = [&](const LogRow& row, int) { validated = row.nss; };
      const TrainingSummary summary = run("model", options);
      EXPECT_EQ(summary.int8_loss > kMostInt8Loss, !is_faithful);
      EXPECT_EQ(model("model").calibration.empty(), !is_faithful);
      if (!has_validation) continue;
      EXPECT_EQ(validated.at(0) > 2, is_faithful);
      EXPECT_GT(summary.nss.at(0), 2);
    }
  }
}

TEST_F(Training, ChangesOnlyWhatAStageNames) {
  run("model");
  const Model trained = model("model");
  const Weights start = initial_weights(trained.graph, recipe.seed);
  for (const Parameter& p : trained.graph.parameters()) {
    const bool named = p.name.starts_with("decoder.") || p.name.starts_with("backbone.layer2.");
    if (p.name == "decoder.logits.bias") continue;  // A softmax ignores it.
    EXPECT_EQ(trained.weights.at(p.name) != start.at(p.name), named && p.learned()) << p.name;
  }
}

TEST_F(Training, AStageWithBatchStatisticsUpdatesThoseOfTheNormsThatLearn) {
  recipe.stages[1].batch_statistics = true;
  run("model");
  const Model trained = model("model");
  const Weights start = initial_weights(trained.graph, recipe.seed);
  for (const Parameter& p : trained.graph.parameters()) {
    if (p.learned()) continue;
    EXPECT_EQ(trained.weights.at(p.name) != start.at(p.name),
              p.name.starts_with("backbone.layer2."))
        << p.name;
  }
}

TEST_F(Training, KeepsTheWeightsThatValidatedBest) {
  // The centre bias learns a corner where the validation gaze never is, so each step is worse.
  data = {{spots(1, Point{8, 8})}, {spots(2, Point{48, 32})}};
  recipe.augment = {.flip = false};
  recipe.stages = {{"bias", 8, 0, Recipe::Decay::none, {{"output.centre_bias", 0.2}}}};
  recipe.validate_every = 2;
  EXPECT_EQ(run("long").best_step, 2);
  run("short", {.model = {}, .steps = 2});
  EXPECT_TRUE(read_file(scratch / "long") == read_file(scratch / "short"));
}

TEST_F(Training, EachSetHasItsOwnCentreBiasAndTheModelTheirBlend) {
  data.train = {spots(1, Point{16, 32}), spots(3, Point{80, 32})};
  recipe.stages = {{"bias", 25, 0, Recipe::Decay::none, {{"output", 0.2}}}};
  for (const int favoured : {0, 1}) {
    recipe.data = {{.name = "left", .blend = 1.0 - favoured},
                   {.name = "right", .blend = 1.0 * favoured}};
    run("model");
    const double x =
        Prediction(test::postprocess(model("model").output, Map({12, 8})), kSize).focus().x;
    EXPECT_NEAR(x, favoured == 0 ? 16 : 80, 10);
  }
}

// For the quickest network that has a mask, at a small size.
class MaskTraining : public Training {
 protected:
  MaskTraining() {
    recipe.architecture = "vgg16-fusion";
    recipe.network_options.branches = {1, 2};
    recipe.precision = Precision::fp32;
    recipe.input = {.fixed = Size{48, 32}};
    recipe.consistency = {};
    recipe.optimiser = Recipe::Optimiser::muon;
    recipe.ranks = {{"decoder.2.up1", {8, 8}}};
    recipe.stages = {{"some", 40, 2, Recipe::Decay::linear, {{"decoder", 2e-2}}}};
  }
};

TEST_F(MaskTraining, TheMaskIsAsLargeAsTheTrueOneDespiteTheClassWeights) {
  run("model");
  EXPECT_GT(model("model").output.shift, 2);
  const Predictor predictor(scratch / "model");
  double marked = 0;
  double salient = 0;
  for (const Example& example : data.validation[0].examples) {
    const Grey mask = predictor.predict(Image::from_pixels(example.picture(kSize))).mask();
    marked += static_cast<double>(std::ranges::count(mask.values, 255));
    salient += static_cast<double>(
        std::ranges::count_if(saliency_target(example, kSize).values,
                              [](float level) { return level >= kSalientLevel; }));
  }
  EXPECT_NEAR(marked / salient, 1, 0.2);
}

TEST_F(MaskTraining, LearnsFromATeacherByTheMetricsAndAnotherRunStartsFromIt) {
  for (Example& example : data.train[0].examples) {
    test::add_teacher(example);
    example.fixations = {{3, 3}};  // Which would mislead.
  }
  recipe.teacher = {.model = "", .fraction = 1, .crop = 0.7};
  recipe.losses = {.paper = 0, .kl = 1, .nss = 0.2};
  recipe.balance_classes = false;
  EXPECT_GT(run("first").nss.at(0), 3);

  recipe.stages = {{"idle", 1, 0, Recipe::Decay::none, {{"decoder", 1e-9}}}};
  EXPECT_GT(run("second", {.model = {}, .start = model("first").weights}).nss.at(0), 3);
}

TEST_F(MaskTraining, AStagesTemperatureBroadensTheMap) {
  const auto peak = [&](double temperature) {
    recipe.stages[0].losses = {.paper = 0, .kl = 1, .temperature = temperature};
    run("model");
    const Image picture = Image::from_pixels(data.validation[0].examples[0].picture(kSize));
    return std::ranges::max(Predictor(scratch / "model").predict(picture).density().values);
  };
  EXPECT_LT(peak(4), 0.7 * peak(1));
}

TEST_F(MaskTraining, LearnsFeaturesFromHintsAlone) {
  recipe.losses.paper = 0;
  recipe.hints = {.model = "", .layers = {{"decoder.2.up1", ""}}};
  recipe.stages[0].hints = 1;
  recipe.stages[0].rates["hints"] = 2e-2;
  std::vector<double> losses;
  TrainingOptions options{.model = {}, .hints = {{3}, test::thumbnail_features}};
  options.on_step = [&](const LogRow& row, int) { losses.push_back(row.loss); };
  run("model", options);
  EXPECT_NEAR(losses.front(), 1, 1e-3);  // The variance of what is standardised.
  EXPECT_LT(losses.back(), 0.3);
}

struct TrainingCase {
  const char* network;
  std::map<std::string, double> rates;  // Of few layers, to be quick.
  int steps = 20;
};

void PrintTo(const TrainingCase& l, std::ostream* out) {
  *out << l.network;
}  // NOLINT(*-identifier-naming)

class PublishedTraining : public Training, public testing::WithParamInterface<TrainingCase> {};

TEST_P(PublishedTraining, LearnsAndOneDnnServesTheSame) {
  recipe.architecture = GetParam().network;
  const Network network = build_network(recipe.architecture);
  recipe.input = network.input;
  if (network.resizable) recipe.input.fixed = {48, 32};
  recipe.consistency = {};
  recipe.batch = network.patch_graph ? 1 : 4;
  recipe.precision = Precision::fp32;
  recipe.stages = {{"some", GetParam().steps, 2, Recipe::Decay::none, GetParam().rates}};
  std::vector<Example>& unseen = data.validation[0].examples;
  unseen.resize(network.patch_graph ? 1 : 8);
  std::vector<double> losses;
  const auto record = [&](const LogRow& row, int) { losses.push_back(row.loss); };
  const TrainingSummary summary = run("model", {.model = {}, .on_step = record});
  EXPECT_LT(losses.back(), 0.9 * losses.front());

  const Predictor predictor(scratch / "model", {.precision = Precision::fp32});
  double served = 0;
  for (const Example& example : unseen) {
    const Prediction seen = predictor.predict(Image::from_pixels(example.picture(kSize)));
    served += nss(seen.density(), example.fixations) / static_cast<double>(unseen.size());
    EXPECT_EQ(seen.has_own_mask(), network.output.has_mask());
  }
  EXPECT_GT(served, 0.2);
  EXPECT_NEAR(served, summary.nss[0], 0.03);
}

INSTANTIATE_TEST_SUITE_P(
    Networks, PublishedTraining,
    testing::Values(TrainingCase{"vgg16-fusion", {{"decoder.1", 2e-3}, {"decoder.2", 1e-3}}},
                    TrainingCase{"segnet", {{"decoder.1", 1e-2}}, 50},
                    TrainingCase{"dva", {{"decoder.3", 1e-3}, {"decoder.fusion", 3e-2}}},
                    TrainingCase{"shallownet", {{"dense.2", 3e-4}}},
                    TrainingCase{"deepnet", {{"decoder.conv8", 2e-4}, {"decoder.conv9", 1e-3}}},
                    TrainingCase{"mr-cnn", {{"dense", 3e-4}}}));

class OutputHead : public testing::Test {
 protected:
  OutputHead() {
    for (auto& [name, tensor] : start) {
      for (float& value : tensor.values) value += static_cast<float>(random.uniform(-0.5, 0.5));
    }
    for (float& value : logits.values) value = static_cast<float>(random.uniform(-2, 4));
    recipe.data = {
        {.name = "a", .blend = 0}, {.name = "b", .output = "s"}, {.name = "c", .output = "s"}};
  }

  [[nodiscard]] std::vector<float> served(const Weights& weights) const {
    OutputStage stage = blended_output_stage(to_torch(weights), recipe);
    stage.refine = 1;
    Map density = test::postprocess(stage, logits).map;
    for (float& value : density.values) value = std::log(value);
    return density.values;
  }

  Random random{1};
  Weights start = initial_output_weights(3, 2);
  Tensor logits{{36, 48, 3}, std::vector<float>(5184)};
  Recipe recipe;
};

TEST_F(OutputHead, TrainsTheStageThatPredictionRuns) {
  const Sample whole{.set = 2, .across = {0, 1}, .down = {0, 1}};
  const at::Tensor trained = log_densities(to_torch(logits).permute({2, 0, 1}).unsqueeze(0),
                                           to_torch(start), {&whole, 1}, recipe);
  EXPECT_LT(test::largest_difference(from_torch(trained).values, served(start)), 0.03);
}

TEST_F(OutputHead, StartsFromAModelsStage) {
  const Weights again = output_weights_like(3, blended_output_stage(to_torch(start), recipe));
  EXPECT_LT(test::largest_difference(served(again), served(start)), 1e-3);
}

TEST_F(OutputHead, SharpnessMultipliesTheLogDensity) {
  const std::vector<float> before = served(start);
  recipe.sharpness = 0.5;
  const std::vector<float> after = served(start);
  EXPECT_NEAR(after[900] - after[0], 0.5 * (before[900] - before[0]), 1e-3);
}

}  // namespace
}  // namespace fovea
