// fovea-train, which `fovea train` runs. It joins the library's codecs and oneDNN to the training
// core.

#include <format>
#include <iostream>

#include "base/names.h"
#include "common/command.h"
#include "common/progress.h"
#include "inference/loaded_network.h"
#include "io/files.h"
#include "networks/backbone.h"
#include "predict/hub.h"
#include "predict/registry.h"
#include "train/core/training.h"
#include "train/curves.h"
#include "train/distillation.h"
#include "train/feature_cache.h"
#include "train/mpi.h"
#include "train/training_data.h"

namespace fovea::cli {
namespace {

struct Flags {
  std::string recipe;
  std::string data_root = ".";
  std::string backbone;
  std::string device = "auto";
  double cache_gb = 20;
  TrainingOptions training;
};

std::string describe(const std::vector<std::string>& names, const std::vector<double>& nss) {
  std::string text;
  for (std::size_t i = 0; i < nss.size(); ++i) {
    text += std::format("{}{} {:.3f}", i == 0 ? ": NSS " : ", ", printable(names[i]), nss[i]);
  }
  return text;
}

std::optional<Normalisation> load_pretrained(const Recipe& recipe, const std::string& source,
                                             const Graph& graph, Weights& weights) {
  load_backbone(graph, read_pretrained(source, recipe.sha256), source, weights);
  if (recipe.gives_normalisation) return {};
  std::optional<Normalisation> found = read_normalisation(source);
  if (!found && source != recipe.weights && !recipe.weights.empty() && !recipe.sha256.empty())
    found = read_normalisation(recipe.weights);  // `source` is a bare copy of those.
  if (!found) {
    complain(source +
             ": has no config.json that gives its normalisation, so the network's usual one "
             "is used. If it needs another, give mean and deviation in the recipe's [input].");
  }
  return found;
}

// Supplies the other models that the recipe names, and oneDNN.
void connect_models(const Recipe& recipe, const std::string& backbone, TensorCache& cache,
                    TrainingData& data, TrainingOptions& options) {
  attach_teacher(recipe, data, cache);
  if (recipe.hints) options.hints = load_hints(*recipe.hints, data);
  if (!recipe.start.empty()) {
    Model start = load_model(recipe.start, backbone);
    data.inherited.add(start.provenance.pictures);
    options.start = std::move(start.weights);
  }
  if (const std::string source = backbone.empty() ? recipe.weights : as_local_path(backbone);
      !source.empty()) {
    options.pretrain = [&recipe, source](const Graph& graph, Weights& weights) {
      return load_pretrained(recipe, source, graph, weights);
    };
  }
  options.cache_features = [&cache](const Network& network, const Weights& weights) {
    return cached_features(network, weights, cache);
  };
  options.serve_int8 = [](const Model& model) {
    return [network = LoadedNetwork(model, Precision::int8)](const Rgb& seen) {
      return network.run(seen, 1);
    };
  };
}

int run(const Flags& flags) {
  TrainingOptions options = flags.training;
  options.device = resolve(parse_name<Device>(kDeviceNames, flags.device, "device"));
  options.team = join_mpi_team();
  const Recipe recipe = read_recipe(flags.recipe);
  TensorCache cache(cache_folder() / "features", static_cast<std::uint64_t>(flags.cache_gb * 1e9));
  TrainingData data = read_training_data(recipe, flags.data_root, options.threads);
  connect_models(recipe, flags.backbone, cache, data, options);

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
  if (const std::optional<double> loss = summary.int8_loss) {
    std::cout << std::format("int8 loses {:.3f} NSS{}\n", *loss,
                             *loss > kMostInt8Loss ? ", so the model will run in floats" : "");
  }
  std::cout << std::format(
      "Trained {} steps on {} in {}, and kept step {}{}\nWrote {}, with its .log.csv and "
      ".curves.svg\n",
      summary.steps, kDeviceNames.at(static_cast<std::size_t>(summary.device)),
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
  app.add_option("--cache-gb", flags.cache_gb,
                 "The most disk for cached features and teachers' labels [20]")
      ->check(CLI::Range(0.0, 1e6));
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
