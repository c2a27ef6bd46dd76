#include "fovea/adapt.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "backends/cpu/cpu_backend.h"
#include "base/fail.h"
#include "base/parallel.h"
#include "fit/stage_fit.h"
#include "fit/training_pictures.h"
#include "imgproc/resample.h"
#include "io/files.h"
#include "metrics/metrics.h"
#include "model/loaded_network.h"
#include "model/postprocessor.h"
#include "predict/registry.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kFolds = 5;

Map gaze_distribution(const Stimulus& stimulus, Size cells) {
  Map gaze = stimulus.fixations.empty()
                 ? resize(recorded_gaze(stimulus, {}).grid(), cells, Interpolation::linear)
                 : splat_points(stimulus.fixations, stimulus.size, {0, 1}, {0, 1}, cells);
  normalise(gaze);
  return gaze;
}

// The part of a stage that follows the mixing of biases.
Postprocessor after_mixing(OutputStage stage) {
  stage.mixed_biases = OutputStage().mixed_biases;
  stage.has_heads = false;
  return {stage, cpu_backend()};
}

double bits_over_uniform(const Postprocessor& stage, const Map& logits, const Stimulus& stimulus) {
  const Map density = stage.run(to_tensor(logits)).map;
  const Map gaze = gaze_distribution(stimulus, density.size);
  double sum = std::log2(static_cast<double>(density.size.area()));
  for (std::size_t i = 0; i < gaze.values.size(); ++i) {
    if (gaze.values[i] > 0) sum += gaze.values[i] * log2_probability(density.values[i]);
  }
  return sum;
}

void check(const Dataset& study, const AdaptOptions& options) {
  study.require_gaze();
  if (study.with_gaze().size() < kFolds) {
    fail(ErrorCode::invalid_argument, study.folder, ": has gaze on fewer than ", kFolds,
         " pictures, too few to tell whether adapting helps. Give 20 or more.");
  }
  check_model_path(options.file, options.model);
}

}  // namespace

Adaptation adapt(const Dataset& study, const AdaptOptions& options) {
  check(study, options);
  const int threads = resolve_threads(options.threads);
  Model model = load_model(options.model, options.backbone);
  if (!model.gives_densities()) {
    fail(ErrorCode::invalid_argument, options.model,
         ": gives plain maps, which have no centre bias, blur and gain to fit. Give default or "
         "best.");
  }
  const std::vector<const Stimulus*> pictures = study.with_gaze();
  std::vector<Observation> observations(pictures.size());
  const LoadedNetwork network(model, cpu_backend());
  Graph mixing = model.output.graph();
  mixing.keep_outputs({stage_outputs::kMixed});
  const auto mix = cpu_backend().compile(mixing, model.output.weights(), Precision::fp32, {});
  parallel_for(pictures.size(), threads, [&](std::size_t i) {
    const Rgb scaled = Image::open(pictures[i]->image).rgb(model.input.size_for(pictures[i]->size));
    observations[i].logits =
        to_map(mix->run_on(network.logits(scaled, 1)).at(stage_outputs::kMixed));
    observations[i].gaze = gaze_distribution(*pictures[i], observations[i].logits.size);
  });
  const auto fit_without = [&](std::size_t fold) {
    std::vector<const Observation*> kept;
    for (std::size_t i = 0; i < observations.size(); ++i) {
      if (i % kFolds != fold) kept.push_back(&observations[i]);
    }
    return fit_stage(model.output, kept, threads);
  };

  const Postprocessor original = after_mixing(model.output);
  Adaptation result{.pictures = static_cast<int>(pictures.size()), .folds = kFolds};
  for (std::size_t fold = 0; fold < kFolds; ++fold) {
    const Postprocessor fitted = after_mixing(fit_without(fold));
    for (std::size_t i = fold; i < pictures.size(); i += kFolds) {
      result.before +=
          bits_over_uniform(original, observations[i].logits, *pictures[i]) / result.pictures;
      result.after +=
          bits_over_uniform(fitted, observations[i].logits, *pictures[i]) / result.pictures;
    }
  }
  if (result.helps()) {
    model.output = fit_without(kFolds);
    model.provenance.data.push_back({study.name, result.pictures});
    model.provenance.pictures.add(hash_pictures(pictures, threads));
  }
  write_file(options.file, encode_model_exactly(model), Durability::machine);
  return result;
}

}  // namespace fovea
