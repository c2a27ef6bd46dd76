#include "train/core/schedule.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "base/random.h"

namespace fovea {
namespace {

double full_rate(const Recipe::Stage& stage, std::string_view weight) {
  double rate = 0;
  // Parts are in order, so of those that match, the longest comes last.
  for (const auto& [part, part_rate] : stage.rates) {
    if (is_within(weight, part)) rate = part_rate;
  }
  return rate;
}

}  // namespace

bool is_within(std::string_view name, std::string_view part) {
  return name.starts_with(part) && (name.size() == part.size() || name[part.size()] == '.');
}

int total_steps(const Recipe& recipe) {
  int total = 0;
  for (const Recipe::Stage& stage : recipe.stages) total += stage.steps;
  return total;
}

bool ever_learns(const Recipe& recipe, std::string_view weight) {
  return std::ranges::any_of(
      recipe.stages, [weight](const Recipe::Stage& stage) { return full_rate(stage, weight) > 0; });
}

LearningRates::LearningRates(const Recipe& recipe, int step)
    : stage_(recipe.stages.data()), momentum_(recipe.momentum) {
  if (recipe.momentum_steps > 0) {
    const double done = std::min(1.0, static_cast<double>(step) / recipe.momentum_steps);
    momentum_ = std::lerp(recipe.momentum, recipe.final_momentum, done);
  }
  for (; stage_ != &recipe.stages.back() && step >= stage_->steps; ++stage_) step -= stage_->steps;
  if (step < stage_->warmup) factor_ *= (step + 1.0) / stage_->warmup;
  if (stage_->decay == Recipe::Decay::none) return;
  const double left = stage_->decay == Recipe::Decay::cosine
                          ? 0.5 + 0.5 * std::cos(std::numbers::pi * step / stage_->steps)
                          : 1 - static_cast<double>(step) / stage_->steps;
  factor_ *= stage_->floor + (1 - stage_->floor) * left;
}

double LearningRates::of(std::string_view weight) const {
  return factor_ * full_rate(*stage_, weight);
}

Frame choose_frame(const Recipe& recipe, Size picture) {
  const Size scaled = recipe.input.size_for(picture);
  const Size tile = recipe.input.tile_size(scaled);
  Size input = tile;
  if (!recipe.augment.buckets.empty()) {
    const double aspect = std::ranges::min(recipe.augment.buckets, {}, [&](double bucket) {
      return std::abs(std::log(bucket * tile.height / tile.width));
    });
    constexpr int kHeight = 1000;
    input = recipe.input.size_for({static_cast<int>(aspect * kHeight), kHeight});
  }
  const double zoom = std::min(1.0 * tile.width / input.width, 1.0 * tile.height / input.height);
  return {input,
          {std::min(1.0, zoom * input.width / scaled.width),
           std::min(1.0, zoom * input.height / scaled.height)}};
}

const std::vector<ExampleId>& Batches::at(int step) {
  while (step - first_step_ >= epoch_.size()) shuffle_epoch();
  return epoch_[step - first_step_];
}

void Batches::shuffle_epoch() {
  // Steps number their streams up from 0, and epochs down from the top.
  Random random(recipe_.seed, ~epochs_++);
  std::vector<ExampleId> shown;
  for (std::size_t set = 0; set < sets_.size(); ++set) {
    for (std::size_t index = 0; index < sets_[set].examples.size(); ++index) {
      const auto times = static_cast<std::size_t>(recipe_.data[set].repeats + random.uniform());
      shown.insert(shown.end(), times, {set, index});
    }
  }
  random.shuffle(shown);

  first_step_ += epoch_.size();
  epoch_.clear();
  std::map<Size, std::size_t> filling;
  for (const ExampleId id : shown) {
    const Size size = choose_frame(recipe_, sets_[id.set].examples[id.index].size).input;
    if (!filling.contains(size) || std::ssize(epoch_[filling[size]]) == recipe_.batch) {
      filling[size] = epoch_.size();
      epoch_.emplace_back();
    }
    epoch_[filling[size]].push_back(id);
  }
  // A GPU plans its convs anew for each size of batch, so a bucket's remainder sits this epoch out.
  const auto is_short = [&](const auto& batch) { return std::ssize(batch) < recipe_.batch; };
  if (!recipe_.augment.buckets.empty() && !std::ranges::all_of(epoch_, is_short))
    std::erase_if(epoch_, is_short);
  random.shuffle(epoch_);
}

}  // namespace fovea
