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
    const Size size = recipe_.input.size_for(sets_[id.set].examples[id.index].size);
    if (!filling.contains(size) || std::ssize(epoch_[filling[size]]) == recipe_.batch) {
      filling[size] = epoch_.size();
      epoch_.emplace_back();
    }
    epoch_[filling[size]].push_back(id);
  }
  random.shuffle(epoch_);
}

}  // namespace fovea
