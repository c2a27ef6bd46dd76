// fovea-train, which `fovea train` runs. It joins the library's codecs to the training core.

#include <filesystem>
#include <format>
#include <iostream>

#include "cli/command.h"
#include "cli/progress.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/names.h"
#include "data/map_files.h"
#include "fovea/image.h"
#include "models/backbone.h"
#include "models/hub.h"
#include "train/curves.h"
#include "train/kept.h"
#include "train/layouts.h"
#include "train/mpi_team.h"
#include "train/training.h"

namespace fovea::cli {
namespace {

namespace fs = std::filesystem;

// In the order of the enumerators.
constexpr auto kDevices = std::to_array<std::string_view>({"auto", "cpu", "cuda"});

struct Flags {
  std::string recipe;
  std::string data_root = ".";
  std::string backbone;
  std::string device = "auto";
  TrainingOptions training;
};

GazeSet read_gaze_set(const fs::path& root, const std::string& name, bool with_gaze = true) {
  if (!fs::exists(root / name)) {
    fail(ErrorCode::not_found, root / name,
         ": no such data set. Give the folder that holds the recipe's sets with --data-root.");
  }
  GazeSet set{name, {}};
  const Dataset data = with_gaze ? open_dataset(root / name) : Dataset::open(root / name);
  for (const Stimulus& stimulus : data.stimuli) {
    if (with_gaze && !stimulus.has_gaze()) continue;
    Example& example = set.examples.emplace_back();
    example.size = stimulus.size;
    example.picture = [file = stimulus.image](Size size) { return Image::open(file).rgb(size); };
    if (!with_gaze) continue;
    example.sigma = data.sigma_px.value_or(default_sigma(stimulus.size));
    example.fixations = stimulus.fixations;
    if (!stimulus.map.empty()) {
      example.map = [file = stimulus.map] { return converted<float>(read_map(file)); };
    }
  }
  return set;
}

TrainingData read_data(const Recipe& recipe, const fs::path& root) {
  TrainingData data;
  for (const Recipe::Data& set : recipe.data) {
    data.train.push_back(set.layouts > 0
                             ? GazeSet{set.name, make_layouts(set.layouts, data.train, recipe.seed)}
                             : read_gaze_set(root, set.name, set.gaze));
  }
  for (const std::string& name : recipe.validation) {
    if (data.validation.emplace_back(read_gaze_set(root, name)).examples.front().map) {
      fail(ErrorCode::invalid_argument, root / name,
           ": has no fixations, which validation by NSS needs. Validate on another set.");
    }
  }
  return data;
}

std::string describe(const std::vector<std::string>& names, const std::vector<double>& nss) {
  std::string text;
  for (std::size_t i = 0; i < nss.size(); ++i) {
    text += std::format("{}{} {:.3f}", i == 0 ? ": NSS " : ", ", printable(names[i]), nss[i]);
  }
  return text;
}

int run(const Flags& flags) {
  TrainingOptions options = flags.training;
  options.device = resolve(parse_name<Device>(kDevices, flags.device, "device"));
  options.team = join_mpi_team();
  const Recipe recipe = read_recipe(flags.recipe);
  TrainingData data = read_data(recipe, flags.data_root);
  if (recipe.teacher)
    appoint_teacher(recipe.teacher->model, data.train, cache_folder() / "lessons");
  options.keep_features = [](const Network& network, const Weights& weights) {
    return kept_features(network, weights, cache_folder() / "features");
  };

  const std::string source = flags.backbone.empty() ? recipe.weights : flags.backbone;
  if (!source.empty()) {
    options.pretrain = [&](const Graph& graph, Weights& weights) {
      load_backbone(graph, read_pretrained(source, recipe.sha256), source, weights);
    };
  }
  Progress progress;
  std::optional<double> recent_loss;
  options.on_step = [&](const LogRow& row, int steps) {
    if (!row.nss.empty()) {
      progress.hide();
      std::cout << "Step " << row.step << describe(recipe.validation, row.nss) << '\n'
                << std::flush;
    }
    recent_loss = std::lerp(recent_loss.value_or(row.loss), row.loss, 0.05);
    progress.show(row.step, steps,
                  std::format("{}, loss {:.3f}", printable(row.stage), *recent_loss));
  };
  const std::string stem = options.model;
  options.on_checkpoint = [&](const std::vector<LogRow>& log) {
    write_file(stem + ".log.csv", log_as_csv(log, recipe));
    write_file(stem + ".curves.svg", log_as_svg(log, recipe));
  };
  const TrainingSummary summary = train(recipe, data, options);
  leave_mpi_team();
  if (!options.team.leads()) return kAllDone;
  progress.hide();
  std::cout << std::format(
      "Trained {} steps on {} in {}, and kept step {}{}\nWrote {}, with its .log.csv and "
      ".curves.svg\n",
      summary.steps, kDevices.at(static_cast<std::size_t>(summary.device)),
      to_string(summary.precision), summary.best_step, describe(recipe.validation, summary.nss),
      printable(stem));
  return kAllDone;
}

void declare(CLI::App& app, Flags& flags) {
  app.add_option("RECIPE", flags.recipe, "A TOML file")->required();
  app.add_option("-o,--output", flags.training.model, "The model file to write")->required();
  app.add_option("--data-root", flags.data_root,
                 "The folder that holds the recipe's data sets [.]");
  app.add_option("--steps", flags.training.steps, "Stop at this step [the recipe's last]")
      ->check(CLI::Range(1, 100'000'000));
  app.add_flag("--resume", flags.training.resume, "Go on from the checkpoint, if there is one");
  declare_backbone(app, flags.backbone);
  app.add_option("--device", flags.device, "auto, cpu or cuda [auto]");
  declare_threads(app, flags.training.threads);
  app.footer("Example:\n  fovea train recipes/default.toml -o mine.safetensors --data-root data");
}

}  // namespace
}  // namespace fovea::cli

int main(int argc, char** argv) try {
  fovea::cli::keep_freed_memory();
  CLI::App app("Train a model by a recipe", "fovea train");
  fovea::cli::Flags flags;
  fovea::cli::declare(app, flags);
  return fovea::cli::run_main(app, argc, argv, [&] { return fovea::cli::run(flags); });
} catch (const std::exception& error) {
  fovea::cli::complain(error.what());
  return fovea::cli::kSomeFailed;
}
