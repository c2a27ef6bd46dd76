// What happens at each step. All of it follows from the recipe and the step's number, so a resumed
// run needs no saved state to continue it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "train/core/gaze_set.h"
#include "train/core/recipe.h"

namespace fovea {

// What a recipe's rates call every data set's blur, gain and centre bias.
inline constexpr const char* kOutputStageName = "output";
// And the regressors of its hints.
inline constexpr const char* kHintsName = "hints";

// Whether the weight `name` is `part`, or in it: "a.1.b" is within "a.1", and "a.10" is not.
bool is_within(std::string_view name, std::string_view part);

int total_steps(const Recipe& recipe);

// Whether any stage has a rate above 0 for this weight.
bool ever_learns(const Recipe& recipe, std::string_view weight);

// The rates of one step, which counts from 0.
class LearningRates {
 public:
  LearningRates(const Recipe& recipe, int step);
  [[nodiscard]] const Recipe::Stage& stage() const { return *stage_; }
  [[nodiscard]] double of(std::string_view weight) const;  // 0 if it is frozen.
  [[nodiscard]] double momentum() const { return momentum_; }

 private:
  const Recipe::Stage* stage_;
  double factor_ = 1;
  double momentum_;
};

// How a picture is shown: at what size, and how much of it at most, in fractions of its sides. That
// is one tile of a long picture, and only what fits of one that has a bucket.
struct Frame {
  Size input;
  Point extent = {1, 1};
};
Frame choose_frame(const Recipe& recipe, Size picture);

struct ExampleId {
  std::size_t set = 0;
  std::size_t index = 0;
  auto operator<=>(const ExampleId&) const = default;
};

// Divides shuffled epochs into batches. A batch mixes data sets, but its pictures share an input
// size.
class Batches {
 public:
  Batches(const Recipe& recipe, const std::vector<GazeSet>& sets) : recipe_(recipe), sets_(sets) {}
  // Steps may be skipped, but not asked for again after later ones.
  const std::vector<ExampleId>& at(int step);

 private:
  void shuffle_epoch();

  const Recipe& recipe_;
  const std::vector<GazeSet>& sets_;
  std::uint64_t epochs_ = 0;
  std::size_t first_step_ = 0;
  std::vector<std::vector<ExampleId>> epoch_;
};

}  // namespace fovea
