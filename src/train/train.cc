// Joins the library's codecs, models and CPU backend to the training core.

#include "fovea/train.h"

#include "backends/cpu/cpu_backend.h"
#include "io/files.h"
#include "predict/hub.h"
#include "predict/registry.h"
#include "train/core/training.h"
#include "train/curves.h"
#include "train/degrade.h"
#include "train/distillation.h"
#include "train/feature_cache.h"
#include "train/mpi.h"
#include "train/recipe_file.h"
#include "train/training_data.h"

namespace fovea {
namespace {

std::optional<Normalisation> load_pretrained(const Recipe& recipe, const std::string& source,
                                             const Graph& graph, Weights& weights,
                                             const NoteHandler& on_note) {
  load_backbone(graph, read_pretrained(source, recipe.sha256).view(), source, weights);
  if (recipe.gives_normalisation) return {};
  std::optional<Normalisation> found = read_normalisation(source);
  if (!found && source != recipe.weights && !recipe.weights.empty() && !recipe.sha256.empty())
    found = read_normalisation(recipe.weights);  // `source` is a bare copy of those.
  if (!found) {
    on_note(source +
            ": has no config.json that gives its normalisation, so the network's usual one "
            "is used. If it needs another, give mean and deviation in the recipe's [input].");
  }
  return found;
}

// Supplies the other models that the recipe names, and oneDNN.
void connect_models(const Recipe& recipe, const TrainOptions& asked, TensorCache& cache,
                    TrainingData& data, TrainingOptions& options) {
  attach_teacher(recipe, data, cache);
  if (recipe.hints) options.hints = load_hints(*recipe.hints, data);
  if (!recipe.start.empty()) {
    Model start = load_model(recipe.start, asked.backbone);
    data.inherited.add(start.provenance.pictures);
    options.start = std::move(start.weights);
  }
  if (const std::string source =
          asked.backbone.empty() ? recipe.weights : as_local_path(asked.backbone);
      !source.empty()) {
    options.pretrain = [&recipe, &asked, source](const Graph& graph, Weights& weights) {
      return load_pretrained(recipe, source, graph, weights, asked.on_note);
    };
  }
  options.cache_features = [&cache](const Network& network, const Weights& weights) {
    return cached_features(network, weights, cache);
  };
  options.int8_backend = &cpu_backend();
}

std::vector<ValidationScore> name_scores(const Recipe& recipe, const std::vector<double>& nss) {
  std::vector<ValidationScore> scores(nss.size());
  for (std::size_t i = 0; i < nss.size(); ++i) scores[i] = {recipe.validation[i], nss[i]};
  return scores;
}

}  // namespace

TrainSummary train_by_recipe(const std::filesystem::path& file, const TrainOptions& options) {
  TrainingOptions core{.model = options.model,
                       .steps = options.steps,
                       .resume = options.resume,
                       .threads = options.threads,
                       .device = resolve(options.device),
                       .group = join_mpi_group(),
                       .degrade = degrade};
  const Recipe recipe = read_recipe(file);
  TensorCache cache(cache_folder() / "features",
                    static_cast<std::uint64_t>(options.cache_gb * 1e9));
  TrainingData data =
      read_training_data(recipe, options.data_root, options.threads, options.on_note);
  connect_models(recipe, options, cache, data, core);
  core.on_step = [&](const LogRow& row, int steps) {
    options.on_step({row.step, steps, row.stage, row.loss, name_scores(recipe, row.nss)});
  };
  core.on_checkpoint = [&](const std::vector<LogRow>& log) {
    write_file(options.model.string() + ".log.csv", log_as_csv(log, recipe));
    write_file(options.model.string() + ".curves.svg", log_as_svg(log, recipe));
  };

  const TrainingSummary summary = train(recipe, data, core);
  leave_mpi_group();
  return {.is_root = core.group.is_root(),
          .steps = summary.steps,
          .best_step = summary.best_step,
          .scores = name_scores(recipe, summary.nss),
          .precision = summary.precision,
          .device = summary.device,
          .int8_loss = summary.int8_loss,
          .keeps_int8 = summary.int8_loss && *summary.int8_loss <= kMostInt8Loss};
}

}  // namespace fovea
