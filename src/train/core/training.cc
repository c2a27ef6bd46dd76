#include "train/core/training.h"

#include <algorithm>
#include <future>
#include <numeric>
#include <thread>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "io/files.h"
#include "train/core/model_builder.h"
#include "train/core/sampler.h"
#include "train/core/start.h"

namespace fovea {
namespace {

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// The later one wins a tie, as it must when there is nothing to validate on.
Best choose_better(const std::optional<Best>& earlier, Best later) {
  if (earlier && sum(earlier->nss) > sum(later.nss)) return *earlier;
  return later;
}

// What the class weights follow from. 0.5 makes them equal.
double salient_fraction(const Recipe& recipe, const Network& network, const TrainingData& data,
                        int threads) {
  if (!network.output.has_mask() || !recipe.balance_classes) return 0.5;
  double salient = 0;
  double shown = 0;
  for (std::size_t set = 0; set < data.train.size(); ++set) {
    if (!recipe.data[set].gaze) continue;
    const std::vector<Example>& examples = data.train[set].examples;
    std::vector<double> fractions(examples.size());
    parallel_for(examples.size(), threads, [&](std::size_t i) {
      const Map levels = saliency_target(examples[i], recipe.input.size_for(examples[i].size));
      const auto count =
          std::ranges::count_if(levels.values, [](float v) { return v >= kSalientLevel; });
      fractions[i] = static_cast<double>(count) / static_cast<double>(levels.size.area());
    });
    salient += recipe.data[set].repeats * sum(fractions);
    shown += recipe.data[set].repeats * static_cast<double>(fractions.size());
  }
  return std::clamp(salient / shown, 1e-4, 1 - 1e-4);
}

Hardware choose_hardware(const TrainingOptions& options) {
  int threads = resolve_threads(options.threads);
  if (options.threads == 0) {
    const auto cores = static_cast<int>(std::thread::hardware_concurrency());
    threads = std::clamp(cores / options.group.local_size, 1, threads);
  }
  return {resolve(options.device), threads, options.group};
}

class Run {
 public:
  Run(const Recipe& recipe, const TrainingData& data, const TrainingOptions& options,
      Checkpoint start)
      : recipe_(recipe),
        options_(options),
        hardware_(choose_hardware(options)),
        network_(recipe.network()),
        progress_(std::move(start)),
        learner_(recipe, network_, progress_.state,
                 salient_fraction(recipe, network_, data, hardware_.threads), hardware_,
                 data.online_teacher),
        sampler_(recipe, data, options, network_, features_, hardware_.threads),
        builder_(recipe, data, options, learner_, features_, hardware_.threads) {
    if (options.cache_features && !network_.features.empty() && recipe.repeats_views() &&
        hardware_.device == Device::cpu) {
      features_ = options.cache_features(network_, progress_.state);
    }
  }

  TrainingSummary until(int steps) {
    if (taken() > steps) {
      fail(ErrorCode::invalid_argument, checkpoint_path(options_), ": it is at step ", taken(),
           " already. Give ", option("steps"), ' ', taken(), " or more.");
    }
    while (taken() < steps) {
      LogRow& row = progress_.log.emplace_back(take_step(taken()));
      const int every = recipe_.validate_every;
      if (row.step == total_steps(recipe_) || (every > 0 && row.step % every == 0)) {
        Best current = builder_.validate(taken());
        row.nss = current.nss;
        progress_.best = choose_better(progress_.best, std::move(current));
      }
      if (row.step % recipe_.checkpoint_every == 0) save();
      if (options_.group.is_root() && options_.on_step) options_.on_step(row, steps);
    }

    // An early stop is validated too, but off the record, so that going on from it changes nothing.
    const Best best = progress_.best && !progress_.log.back().nss.empty()
                          ? *progress_.best
                          : choose_better(progress_.best, builder_.validate(taken()));
    TrainingSummary summary{
        .steps = steps, .precision = learner_.precision(), .device = hardware_.device};
    const Model model = builder_.finish(best, summary);
    if (options_.group.is_root())
      write_file(options_.model, encode_model(model, recipe_.storage), Durability::machine);
    progress_.ended = steps == total_steps(recipe_);
    save();
    return summary;
  }

 private:
  [[nodiscard]] int taken() const { return static_cast<int>(progress_.log.size()); }

  // While a GPU learns, the next batch is drawn.
  LogRow take_step(int step) {
    Sampler::Batch batch = next_.valid() ? next_.get() : sampler_.draw(step);
    if (hardware_.device == Device::cuda)
      next_ = std::async(std::launch::async, &Sampler::draw, &sampler_, step + 1);
    const LearningRates rates(recipe_, step);
    const auto [loss, score] = learner_.learn(batch.samples, rates, batch.random);
    return {step + 1, rates.stage().name, loss, score, {}};
  }

  void save() {
    if (!options_.group.is_root()) return;
    progress_.state = learner_.state();
    write_file(checkpoint_path(options_), encode_checkpoint(progress_), Durability::machine);
    if (options_.on_checkpoint) options_.on_checkpoint(progress_.log);
  }

  const Recipe& recipe_;
  const TrainingOptions& options_;
  Hardware hardware_;
  Network network_;
  Checkpoint progress_;
  Learner learner_;
  FeatureSource features_;
  Sampler sampler_;
  ModelBuilder builder_;
  std::future<Sampler::Batch> next_;
};

}  // namespace

TrainingSummary train(Recipe recipe, const TrainingData& data, const TrainingOptions& options) {
  if (options.steps < 0) {
    fail(ErrorCode::invalid_argument, "steps is ", options.steps, ". Give 1 or more.");
  }
  check_model_path(options.model);
  if (options.group.is_root()) make_folder(options.model.parent_path());
  if (options.group.size > 1) {
    recipe.batch *= options.group.size;
    recipe.settings += message("\nprocesses = ", options.group.size);
  }
  const int steps = options.steps > 0 ? options.steps : total_steps(recipe);
  recipe.stages.back().steps += std::max(0, steps - total_steps(recipe));
  Checkpoint start = starting_point(recipe, data, options);
  if (start.normalisation) {
    recipe.input.mean = start.normalisation->mean;
    recipe.input.deviation = start.normalisation->deviation;
  }
  return Run(recipe, data, options, std::move(start)).until(steps);
}

}  // namespace fovea
