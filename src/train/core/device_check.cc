// Checks that training on a device agrees with training on the CPU, for every network and loss. It
// needs only the training core, and so builds wherever there is a PyTorch.
// Usage: device-check [auto|cpu|cuda]

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <string>
#include <vector>

#include "base/fail.h"
#include "io/files.h"
#include "testing/synthetic_gaze.h"
#include "train/core/training.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr int kSteps = 4;

Recipe small_recipe(const std::string& architecture, const std::string& part) {
  Recipe recipe;
  recipe.batch = 2;
  recipe.architecture = architecture;
  recipe.int8_pictures = 1;
  recipe.data = {{.name = "spots"}};
  recipe.validation = {"others"};
  recipe.stages = {{"only", kSteps, 0, Recipe::Decay::none, {{part, 1e-4}}}};
  if (recipe.learns_density()) return recipe;
  const Network network = build_network(architecture);
  recipe.input = network.input;
  if (network.resizable) recipe.input.fixed = {64, 32};
  return recipe;
}

std::vector<std::pair<std::string, Recipe>> cases() {
  Recipe pyramid = small_recipe("mobilenetv3_large_100_cut", "backbone");
  pyramid.network_options = {.width = 16, .dropout = 0.1F};
  pyramid.input = {.pixels = 96 * 64, .min_side = 32};
  pyramid.consistency = {.count = 1, .weight = 1};
  pyramid.teacher = Recipe::Teacher();
  pyramid.stages[0].rates.insert({{"decoder", 1e-3}, {"output", 1e-2}});

  Recipe student = pyramid;
  student.architecture = "mobilenetv4_conv_small";
  student.network_options = {.width = 16, .context = true, .biases = 2, .heads = true};
  student.teacher->online = true;
  student.data[0].cutmix = 0.5;

  Recipe readout = small_recipe("dinov2_small", "decoder");
  readout.network_options = {.width = 16, .blocks = {0}, .scales = {0.5}};
  readout.input = {.pixels = 84 * 56, .min_side = 28, .multiple = 28};

  Recipe factorised = small_recipe("deepnet", "decoder");
  factorised.optimiser = Recipe::Optimiser::muon;
  factorised.storage = Storage::int8;
  factorised.losses = {.paper = 1e-3, .kl = 1, .nss = 0.2};
  factorised.teacher = {.model = "", .fraction = 0.5};
  factorised.hints = {.model = "", .layers = {{"decoder.conv4", ""}}};
  factorised.stages[0].hints = 1;
  factorised.stages[0].rates.insert({{"backbone", 1e-3}, {"hints", 1e-2}});
  for (const char* layer : {"decoder.conv4", "decoder.conv5", "decoder.conv6", "decoder.conv7"})
    factorised.ranks[layer] = {8, 8};

  Recipe shallow = small_recipe("shallownet", "convs");
  shallow.optimiser = Recipe::Optimiser::nesterov;
  shallow.losses.kl = 0.1;
  shallow.ranks = {{"dense.1", {8, 16}}, {"dense.2", {16, 16}}};

  Recipe patches = small_recipe("mr-cnn", "convs");
  patches.batch = 1;
  patches.int8_pictures = 0;
  patches.max_norm = {{"convs.1", 1}};

  return {{"MobileNet, with consistency and a teacher", pyramid},
          {"MobileNetV4, with heads, CutMix and an online teacher", student},
          {"DINOv2 readout", readout},
          {"deepnet, low-rank, with hints and Muon", factorised},
          {"shallownet, with SGD", shallow},
          {"mr-cnn", patches},
          {"vgg16-fusion", small_recipe("vgg16-fusion", "decoder.2")},
          {"dva", small_recipe("dva", "decoder.3")},
          {"segnet", small_recipe("segnet", "decoder.1")}};
}

class Check {
 public:
  Check() {
    data_.validation[0].examples.resize(1);
    data_.train[0].examples.resize(4);
    for (Example& example : data_.train[0].examples) test::add_teacher(example);
  }
  Check(const Check&) = delete;
  Check& operator=(const Check&) = delete;
  ~Check() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  // The loss of every step. The first half run on `first`, and the rest resume on `second`.
  std::vector<double> losses(Recipe recipe, Precision precision, Device first, Device second) {
    fs::remove_all(folder_);
    recipe.precision = precision;
    data_.online_teacher.reset();
    if (recipe.has_online_teacher()) {
      const Network twin = recipe.network();
      data_.teachers_input = twin.input;
      data_.online_teacher = {twin.input, twin.graph, initialise_weights(twin, 2), twin.output};
    }
    std::vector<double> found;
    TrainingOptions options;
    options.model = folder_ / "model";
    options.steps = kSteps / 2;
    options.resume = true;
    options.degrade = test::coarsen;
    options.hints = {{3}, test::thumbnail_features};
    options.on_step = [&](const LogRow& row, int) { found.push_back(row.loss); };
    for (const Device device : {first, second}) {
      options.device = device;
      last_ = train(recipe, data_, options);
      decode_model(read_file(options.model), options.model);  // Throws if a weight is not finite.
      options.steps = kSteps;
    }
    return found;
  }

  [[nodiscard]] const TrainingSummary& last() const { return last_; }

 private:
  fs::path folder_ = fs::temp_directory_path() / message("fovea-device-check-", getpid());
  TrainingData data_{{test::spots(1)}, {test::spots(2)}};
  TrainingSummary last_;
};

bool report(const std::string& what, const std::vector<double>& losses,
            const std::vector<double>& expected, double tolerance) {
  double worst = losses.size() == expected.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(losses.size(), expected.size()); ++i) {
    const double error = std::abs(losses[i] - expected[i]) / std::max(0.5, std::abs(expected[i]));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
  }
  const bool agrees = worst <= tolerance;
  std::cout << (agrees ? "ok      " : "FAILED  ") << what << ": losses differ by " << worst << '\n'
            << std::flush;
  return agrees;
}

bool check_all(Device device) {
  const std::string name(to_string(device));
  bool passed = true;
  Check check;
  for (const auto& [what, recipe] : cases()) {
    const std::vector<double> mixed = check.losses(recipe, Precision::automatic, device, device);
    const Precision precision = check.last().precision;
    if (device == Device::cpu && precision == Precision::fp32) {  // There is nothing to compare.
      std::cout << "ok      " << what << ": trains and resumes\n";
      continue;
    }
    const std::vector<double> expected =
        check.losses(recipe, Precision::fp32, Device::cpu, Device::cpu);
    if (device != Device::cpu) {  // cuDNN computes fp32 convs in TF32.
      passed &= report(message(what, ", in fp32 on ", name, " and resumed on cpu"),
                       check.losses(recipe, Precision::fp32, device, Device::cpu), expected, 0.02);
    }
    passed &=
        report(message(what, ", in ", to_string(precision), " on ", name), mixed, expected, 0.1);
  }
  return passed;
}

}  // namespace
}  // namespace fovea

int main(int argc, char** argv) try {
  const fovea::Device asked = fovea::parse_device(argc > 1 ? argv[1] : "auto");
  return fovea::check_all(fovea::resolve(asked)) ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
