// Joins the library's codecs, models and CPU backend to the training core.

#include "fovea/train.h"

#include "backends/cpu/cpu_backend.h"
#include "base/fail.h"
#include "fovea/dataset.h"
#include "fovea/machine.h"
#include "io/files.h"
#include "model/loaded_network.h"
#include "predict/hub.h"
#include "predict/registry.h"
#include "train/core/training.h"
#include "train/core/validation.h"
#include "train/curves.h"
#include "train/degrade.h"
#include "train/distillation.h"
#include "train/feature_cache.h"
#include "train/fine_tuning.h"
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
  attach_teacher(recipe, asked.backbone, data, cache);
  if (recipe.hints) options.hints = load_hints(*recipe.hints, data);
  if (!recipe.start.empty()) {
    Model start = load_model(recipe.start, asked.backbone);
    if (recipe.learns_density()) data.digests["the model to start from"] = cache_key(start);
    data.inherited.add(start.provenance.pictures);
    options.start = std::move(start.weights);
    options.start_output = start.output;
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
  for (std::size_t i = 0; i < nss.size(); ++i) scores[i] = {recipe.validation_names()[i], nss[i]};
  return scores;
}

// `data` is the recipe's.
TrainSummary run_recipe(const Recipe& recipe, TrainingData data, const TrainOptions& options) {
  TrainingOptions core{.model = options.model,
                       .steps = options.steps,
                       .resume = options.resume,
                       .threads = options.threads,
                       .device = resolve(options.device),
                       .group = join_mpi_group(),
                       .degrade = degrade};
  TensorCache cache(cache_folder() / "features",
                    static_cast<std::uint64_t>(options.cache_gb * 1e9));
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

}  // namespace

TrainSummary train_by_recipe(const std::filesystem::path& file, const TrainOptions& options) {
  resolve(options.device);  // First, so that a missing GPU is known at once.
  const Recipe recipe = read_recipe(file);
  return run_recipe(recipe,
                    read_training_data(recipe, options.data_root, options.threads, options.on_note),
                    options);
}

FineTuning fine_tune(const std::string& model, const std::filesystem::path& study,
                     const TrainOptions& options) {
  constexpr std::size_t kFewestPictures = 10;
  check_model_path(options.model, model);
  const Dataset opened = Dataset::open(study);
  opened.require_gaze();
  const std::size_t pictures = opened.with_gaze().size();
  if (pictures < kFewestPictures) {
    fail(ErrorCode::invalid_argument, study, ": has gaze on fewer than ", kFewestPictures,
         " pictures, too few to tell whether training helps. Give 50 or more.");
  }
  const std::filesystem::path folder = std::filesystem::canonical(study);
  const Model start = load_model(model, options.backbone);
  const Recipe recipe = fine_tuning_recipe(start, model, folder.filename(), pictures);
  TrainingData data =
      read_training_data(recipe, folder.parent_path(), options.threads, options.on_note);

  const LoadedNetwork network(start, cpu_backend());
  const Forward forward{[&](const Rgb& input) { return network.run(input, 1); },
                        resolve_threads(options.threads)};
  FineTuning result{.training = {},
                    .pictures = static_cast<int>(data.train.front().examples.size()),
                    .held_out = static_cast<int>(data.validation.front().examples.size()),
                    .before = mean_nss(start, forward, data.validation, {}).front()};
  result.training = run_recipe(recipe, std::move(data), options);
  result.after = result.training.scores.front().nss;
  if (result.training.is_root && !result.helps())
    write_file(options.model, encode_model_exactly(start), Durability::machine);
  return result;
}

}  // namespace fovea
