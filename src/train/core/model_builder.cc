#include "train/core/model_builder.h"

#include <numeric>
#include <utility>

#include "base/parallel.h"
#include "model/loaded_network.h"
#include "train/core/start.h"

namespace fovea {
namespace {

// How many training pictures choose a threshold, or stand in for a validation set.
constexpr std::size_t kSubsample = 100;

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

}  // namespace

Best ModelBuilder::validate(int step) const {
  Best current{step, {}, learner_.weights(), learner_.output_stage()};
  if (data_.validation.empty()) return current;
  Model model = assemble(current);
  if (model.output.kind == OutputKind::hard_mask) set_threshold(model);  // Its map depends on that.
  current.nss = mean_nss(model, as_served(model), data_.validation, options_.group);
  return current;
}

Model ModelBuilder::finish(const Best& best, TrainingSummary& summary) const {
  summary.best_step = best.step;
  summary.nss = best.nss;
  Model model = assemble(best);
  if (model.output.has_mask()) set_threshold(model);
  if (serves_int8(model)) check_int8(model, summary);
  if (options_.group.is_root()) model.provenance = provenance(best.step);
  return model;
}

Model ModelBuilder::assemble(const Best& best) const {
  Model model{recipe_.input, recipe_.network().graph, best.weights, best.output};
  model.backbone = named_backbone(recipe_);
  Weights rounded = decode_model(encode_model(model, recipe_.storage), options_.model).weights;
  rounded.merge(model.weights);  // What the hub supplies.
  model.weights = std::move(rounded);

  model.calibration = learner_.calibrate(model.weights, recipe_.int8_pictures, [&](int i) {
    const std::vector<Example>& examples = data_.train[i % data_.train.size()].examples;
    const Example& example = examples[Random(recipe_.seed, i).below(examples.size())];
    return recipe_.input.arrange(example.picture(recipe_.input.size_for(example.size)));
  });
  return model;
}

Provenance ModelBuilder::provenance(int step) const {
  Provenance made{.recipe = recipe_.text, .data = {}, .step = step, .pictures = data_.inherited};
  if (recipe_.teacher) made.teacher = std::filesystem::path(recipe_.teacher->model).filename();
  for (std::size_t set = 0; set < data_.train.size(); ++set) {
    const std::vector<Example>& examples = data_.train[set].examples;
    made.data.push_back(
        {data_.train[set].name, static_cast<int>(examples.size()), recipe_.data[set].gaze});
    if (recipe_.data[set].synthetic) continue;
    std::vector<PerceptualHash> hashes(examples.size());
    parallel_for(hashes.size(), threads_, [&](std::size_t i) {
      hashes[i] = perceptual_hash(examples[i].picture(kHashedSize));
    });
    made.pictures.add({hashes});
  }
  return made;
}

Forward ModelBuilder::in_floats(const Model& model) const {
  const auto logits = [this, run = learner_.forward(model.weights)](const Rgb& seen) {
    return run({.picture = seen, .features = features_ ? features_(seen) : std::vector<Tensor>()});
  };
  // LibTorch has threads of its own, but features take one for each picture.
  return {logits, features_ ? threads_ : 1};
}

bool ModelBuilder::serves_int8(const Model& model) const {
  return !model.calibration.empty() && options_.int8_backend != nullptr;
}

Forward ModelBuilder::as_served(const Model& model) const {
  if (!serves_int8(model)) return in_floats(model);
  const LoadedNetwork network(model, *options_.int8_backend, Precision::int8);
  return {[network](const Rgb& input) { return network.run(input, 1); }, threads_};
}

void ModelBuilder::set_threshold(Model& model) const {
  const GazeSet pictures = subsample(data_.train, kSubsample, &Example::has_gaze);
  model.output.threshold = choose_threshold(model, in_floats(model), pictures, options_.group);
}

// Drops a calibration that loses too much on the validation sets, or without any, on a subsample of
// the training pictures.
void ModelBuilder::check_int8(Model& model, TrainingSummary& summary) const {
  std::vector<GazeSet> sets = data_.validation;
  std::vector<double> in_int8 = summary.nss;
  if (sets.empty()) {
    sets = {subsample(data_.train, kSubsample, &Example::has_gaze)};
    in_int8 = mean_nss(model, as_served(model), sets, options_.group);
  }
  const std::vector<double> exact = mean_nss(model, in_floats(model), sets, options_.group);
  const double loss = mean(exact) - mean(in_int8);
  summary.int8_loss = loss;
  if (loss <= kMostInt8Loss) return;
  model.calibration.clear();
  if (!data_.validation.empty()) summary.nss = exact;
}

}  // namespace fovea
