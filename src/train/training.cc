#include "train/training.h"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/parallel.h"
#include "metrics/metrics.h"
#include "models/backbone.h"
#include "models/model.h"
#include "models/windows.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

fs::path beside(fs::path model, const char* suffix) { return model += suffix; }

double sum(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// The later one wins a tie, as it must when there is nothing to validate on.
Best better_of(const std::optional<Best>& earlier, Best later) {
  if (earlier && sum(earlier->nss) > sum(later.nss)) return *earlier;
  return later;
}

// Counts and sums, which change with nearly any change to the gaze.
std::string fingerprint(const TrainingData& data) {
  std::string text;
  for (const std::vector<GazeSet>* sets : {&data.train, &data.validation}) {
    for (const GazeSet& set : *sets) {
      std::int64_t total = 0;
      for (const Example& example : set.examples) {
        total += example.size.width + example.size.height;
        for (const Point p : example.fixations) total += static_cast<std::int64_t>(p.x + 3 * p.y);
      }
      text += message(set.name, ' ', set.examples.size(), ' ', total, '\n');
    }
  }
  return text;
}

// What the class weights follow from. 0.5 makes them equal.
double salient_share(const Recipe& recipe, const Network& network, const TrainingData& data,
                     int threads) {
  if (!network.output.has_mask() || !recipe.balance_classes) return 0.5;
  double salient = 0;
  double shown = 0;
  for (std::size_t set = 0; set < data.train.size(); ++set) {
    const std::vector<Example>& examples = data.train[set].examples;
    std::vector<double> shares(examples.size());
    parallel_for(examples.size(), threads, [&](std::size_t i) {
      const Map levels = levels_of(examples[i], recipe.input.size_for(examples[i].size));
      const auto count =
          std::ranges::count_if(levels.values, [](float v) { return v >= kSalientLevel; });
      shares[i] = static_cast<double>(count) / static_cast<double>(levels.size.area());
    });
    salient += recipe.data[set].repeats * sum(shares);
    shown += recipe.data[set].repeats * static_cast<double>(shares.size());
  }
  return std::clamp(salient / shown, 1e-4, 1 - 1e-4);
}

Checkpoint leaders_start(const Recipe& recipe, const Network& network, const TrainingData& data,
                         const TrainingOptions& options) {
  const fs::path file = beside(options.model, ".checkpoint");
  if (fs::exists(file)) {
    Checkpoint saved = decode_checkpoint(read_file(file), file);
    if (options.resume) {
      if (saved.settings != recipe.settings || saved.data != fingerprint(data)) {
        fail(ErrorCode::invalid_argument, file, ": it was made with ",
             saved.settings != recipe.settings ? "another recipe or number of processes"
                                               : "other data",
             ". Resume with the same, or delete it to train from the start.");
      }
      saved.ended = false;
      return saved;
    }
    if (!saved.ended) {
      fail(ErrorCode::invalid_argument, file, ": it holds a run that was interrupted at step ",
           saved.log.size(), ". Add --resume to finish it, or delete it to train from the start.");
    }
  }
  Checkpoint fresh;
  fresh.settings = recipe.settings;
  fresh.data = fingerprint(data);
  fresh.state = starting_weights(network, recipe.seed);
  if (options.pretrain) options.pretrain(network.graph, fresh.state);
  return fresh;
}

Checkpoint starting_point(const Recipe& recipe, const Network& network, const TrainingData& data,
                          const TrainingOptions& options) {
  const Team& team = options.team;
  if (team.size == 1) return leaders_start(recipe, network, data, options);
  std::string bytes;
  if (team.leads()) bytes = encode_checkpoint(leaders_start(recipe, network, data, options));
  team.broadcast(bytes);
  Checkpoint start = decode_checkpoint(bytes, options.model);
  if (start.settings != recipe.settings || start.data != fingerprint(data)) {
    fail(ErrorCode::invalid_argument, "process ", team.rank,
         " has another recipe or other data than process 0. Give every machine the same files.");
  }
  return start;
}

Hardware hardware_for(const TrainingOptions& options) {
  int threads = resolve_threads(options.threads);
  if (options.threads == 0) {
    const auto cores = static_cast<int>(std::thread::hardware_concurrency());
    threads = std::clamp(cores / options.team.size_on_machine, 1, threads);
  }
  return {resolve(options.device), threads, options.team};
}

class Run {
 public:
  Run(const Recipe& recipe, const TrainingData& data, const TrainingOptions& options)
      : recipe_(recipe),
        data_(data),
        options_(options),
        hardware_(hardware_for(options)),
        network_(recipe.network()),
        progress_(starting_point(recipe, network_, data, options)),
        learner_(recipe, network_, progress_.state,
                 salient_share(recipe, network_, data, hardware_.threads), hardware_),
        batches_(recipe, data.train) {
    if (options.keep_features && !network_.features.empty()) {
      features_ = options.keep_features(network_, progress_.state);
    }
  }

  TrainingSummary until(int steps) {
    if (taken() > steps) {
      fail(ErrorCode::invalid_argument, beside(options_.model, ".checkpoint"), ": it is at step ",
           taken(), " already. Give --steps ", taken(), " or more.");
    }
    while (taken() < steps) {
      LogRow& row = progress_.log.emplace_back(take_step(taken()));
      const int every = recipe_.validate_every;
      if (row.step == total_steps(recipe_) || (every > 0 && row.step % every == 0)) {
        Best current = validated();
        row.nss = current.nss;
        progress_.best = better_of(progress_.best, std::move(current));
      }
      if (row.step % recipe_.checkpoint_every == 0) save();
      if (options_.team.leads() && options_.on_step) options_.on_step(row, steps);
    }

    // An early stop is validated too, but off the record, so that going on from it changes nothing.
    const Best best = progress_.best && !progress_.log.back().nss.empty()
                          ? *progress_.best
                          : better_of(progress_.best, validated());
    if (options_.team.leads()) write_model(best);
    progress_.ended = true;
    save();
    return {steps, best.step, best.nss, learner_.precision(), hardware_.device};
  }

 private:
  [[nodiscard]] int taken() const { return static_cast<int>(progress_.log.size()); }

  // The processes take pictures in turn.
  [[nodiscard]] bool is_mine(std::size_t i) const {
    return std::cmp_equal(i % options_.team.size, options_.team.rank);
  }

  LogRow take_step(int step) {
    const std::vector<ExampleId>& ids = batches_.at(step);
    const auto example = [&](std::size_t i) -> const Example& {
      return data_.train[ids[i].set].examples[ids[i].index];
    };
    const Size input = recipe_.input.size_for(example(0).size);
    const std::optional<Patches>& patches = recipe_.input.patches;
    const Size logits = patches ? input : network_.graph.sizes(input).back();
    const Target target = recipe_.learns_density() ? Target::shares : Target::levels;

    Random random(recipe_.seed, step);
    const std::uint64_t seed = random.bits();
    std::vector<std::vector<Sample>> made(ids.size());
    parallel_for(ids.size(), hardware_.threads, [&](std::size_t i) {
      if (!is_mine(i)) return;
      Random own(seed, i);
      const bool with_twin = std::cmp_less(i, recipe_.twins.count);
      Sample sample =
          make_sample(example(i), {recipe_.augment, input, logits, target, with_twin}, own);
      sample.set = ids[i].set;
      if (features_) sample.features = features_(sample.picture);
      if (patches) {
        made[i] = draw_places(sample, *patches, own);
      } else {
        made[i].push_back(std::move(sample));
      }
    });
    std::vector<Sample> samples;
    for (std::vector<Sample>& own : made) std::ranges::move(own, std::back_inserter(samples));
    if (!options_.team.leads()) random = Random(random.bits(), options_.team.rank);  // For dropout.
    const Rates rates(recipe_, step);
    const auto [loss, score] = learner_.learn(samples, rates, random);
    return {step + 1, rates.stage(), loss, score, {}};
  }

  [[nodiscard]] Rgb scaled(const Example& example) const {
    return example.picture(recipe_.input.size_for(example.size));
  }

  // The model as it stands, scored as it would be served.
  [[nodiscard]] Best validated() const {
    const OutputStage output = learner_.output_stage();
    std::vector<double> scores;
    for (const GazeSet& set : data_.validation) {
      std::vector<float> each(set.examples.size());
      // LibTorch has threads of its own, but features take one for each picture.
      parallel_for(each.size(), features_ ? hardware_.threads : 1, [&](std::size_t i) {
        if (!is_mine(i)) return;
        const Example& example = set.examples[i];
        const Tensor logits = logits_of(recipe_.input, scaled(example), [&](const Rgb& seen) {
          return learner_.logits(
              {.picture = seen, .features = features_ ? features_(seen) : std::vector<Tensor>()});
        });
        const Map map = resize(output.read(logits).map, example.size, Interpolation::linear);
        each[i] = static_cast<float>(nss(map, example.fixations));
      });
      options_.team.sum(each);
      scores.push_back(std::accumulate(each.begin(), each.end(), 0.0) /
                       static_cast<double>(set.examples.size()));
    }
    return {taken(), scores, learner_.weights(), output};
  }

  void save() {
    if (!options_.team.leads()) return;
    progress_.state = learner_.state();
    write_file(beside(options_.model, ".checkpoint"), encode_checkpoint(progress_),
               Durability::machine);
    if (options_.on_checkpoint) options_.on_checkpoint(progress_.log);
  }

  void write_model(const Best& best) const {
    Model model{
        recipe_.input, network_.graph, best.weights, best.output, {recipe_.text, {}, best.step}};
    for (const GazeSet& set : data_.train) {
      model.provenance.data.push_back({set.name, static_cast<int>(set.examples.size())});
    }
    model.calibration = learner_.calibrate(model.weights, recipe_.int8_pictures, [&](int i) {
      const std::vector<Example>& examples = data_.train[i % data_.train.size()].examples;
      return recipe_.input.arranged(
          scaled(examples[Random(recipe_.seed, i).below(examples.size())]));
    });
    if (!network_.features.empty() && is_hub_name(recipe_.weights) &&
        !fs::exists(recipe_.weights) && !recipe_.sha256.empty()) {
      model.backbone = {recipe_.weights, recipe_.sha256};
    }
    write_file(options_.model, encode_model(model, recipe_.storage), Durability::machine);
  }

  const Recipe& recipe_;
  const TrainingData& data_;
  const TrainingOptions& options_;
  Hardware hardware_;
  Network network_;
  Checkpoint progress_;
  Learner learner_;
  Batches batches_;
  FeatureSource features_;
};

}  // namespace

TrainingSummary train(Recipe recipe, const TrainingData& data, const TrainingOptions& options) {
  if (options.steps < 0) {
    fail(ErrorCode::invalid_argument, "steps is ", options.steps, ". Give 1 or more.");
  }
  check_model_path(options.model);
  if (options.team.leads()) make_folder(options.model.parent_path());
  if (options.team.size > 1) {
    recipe.batch *= options.team.size;
    recipe.settings += message("\nprocesses = ", options.team.size);
  }
  const int steps = options.steps > 0 ? options.steps : total_steps(recipe);
  recipe.stages.back().steps += std::max(0, steps - total_steps(recipe));
  return Run(recipe, data, options).until(steps);
}

}  // namespace fovea
