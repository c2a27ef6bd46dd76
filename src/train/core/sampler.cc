#include "train/core/sampler.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/parallel.h"
#include "train/core/cutmix.h"

namespace fovea {

Sampler::Sampler(const Recipe& recipe, const TrainingData& data, const TrainingOptions& options,
                 const Network& network, const FeatureSource& features, int threads)
    : recipe_(recipe),
      data_(data),
      options_(options),
      network_(network),
      features_(features),
      threads_(threads),
      batches_(recipe, data.train) {
  for (std::size_t set = 0; set < data.train.size(); ++set) {
    if (recipe.data[set].cutmix == 0) continue;
    for (const Example& example : data.train[set].examples)
      pieces_.at(recipe.data[set].synthetic ? 1 : 0).push_back(&example);
  }
}

Sampler::Batch Sampler::draw(int step) {
  const std::vector<ExampleId>& ids = batches_.at(step);
  const LearningRates rates(recipe_, step);
  Batch batch{{}, Random(recipe_.seed, step)};
  const std::uint64_t seed = batch.random.bits();
  std::vector<std::vector<Sample>> made(ids.size());
  parallel_for(ids.size(), threads_, [&](std::size_t i) {
    if (!options_.group.owns(i)) return;
    Random own(seed, i);
    made[i] = draw_samples(ids[i], rates.stage(), std::cmp_less(i, recipe_.consistency.count), own);
  });
  for (std::vector<Sample>& own : made) std::ranges::move(own, std::back_inserter(batch.samples));
  if (!options_.group.is_root()) batch.random = Random(batch.random.bits(), options_.group.rank);
  return batch;
}

std::vector<Sample> Sampler::draw_samples(ExampleId id, const Recipe::Stage& stage,
                                          bool with_degraded, Random& random) const {
  const Recipe::Data& set = recipe_.data[id.set];
  const Example& example = data_.train[id.set].examples[id.index];
  const std::optional<Patches>& patches = recipe_.input.patches;
  const Frame frame = choose_frame(recipe_, example.size);
  const Size input = stage.input.value_or(frame.input);
  SampleOptions options{.augment = recipe_.augment,
                        .input = input,
                        .logits = patches ? input : network_.graph.sizes(input).back(),
                        .target = recipe_.learns_density() ? Target::density : Target::saliency,
                        .degrade = with_degraded ? &options_.degrade : nullptr,
                        .extent = frame.extent};
  options.augment.flip &= set.flip;
  if (recipe_.losses.contrastive) options.logits = {input.width / 4, input.height / 4};
  if (data_.online_teacher) options.teachers_input = data_.teachers_input.size_for(input);
  if (!recipe_.learns_density() && recipe_.teacher &&
      (!example.has_gaze() || random.uniform() < recipe_.teacher->fraction)) {
    options.augment.crop = recipe_.teacher->crop;
    options.teachers_centre_bias = &data_.centre_bias;
  }

  std::optional<Example> mixed;
  if (set.cutmix > 0 && random.uniform() < set.cutmix) {
    mixed = draw_cutmix(id, data_.teachers_input.size_for(input), random);
    if (data_.online_teacher) options.augment.crop = 1;
    options.extent = {1, 1};
  }
  Sample sample = make_sample(mixed ? *mixed : example, options, random);
  sample.set = id.set;
  soften(sample.target, stage.losses.value_or(recipe_.losses).temperature);
  if (features_) sample.features = features_(sample.picture);
  if (stage.hints > 0) sample.hints = options_.hints.features(sample.picture);
  if (!patches) {
    std::vector<Sample> one;
    one.push_back(std::move(sample));
    return one;
  }
  return recipe_.losses.contrastive ? draw_contrastive_patches(sample, *patches, random)
                                    : draw_patches(sample, *patches, random);
}

Example Sampler::draw_cutmix(ExampleId id, Size size, Random& random) const {
  const Recipe::Data& set = recipe_.data[id.set];
  // A teacher whose labels are cached must meet the same few pictures again.
  const std::uint64_t view = data_.online_teacher
                                 ? random.bits()
                                 : random.below(recipe_.teacher.value_or(Recipe::Teacher()).views);
  Random own(Random(recipe_.seed + view, id.set).bits(), id.index);
  const std::vector<const Example*>& pieces = pieces_.at(set.synthetic ? 1 : 0);
  Example mixed = cutmix(
      data_.train[id.set].examples[id.index],
      [&]() -> const Example& { return *pieces[own.below(pieces.size())]; }, size,
      recipe_.augment.flip&& set.flip, own);
  if (data_.attach_teacher) data_.attach_teacher(mixed);
  return mixed;
}

}  // namespace fovea
