#pragma once

#include <cstddef>
#include <optional>

#include "core/random.h"
#include "core/resample.h"
#include "train/gaze_set.h"
#include "train/recipe.h"

namespace fovea {

// An example, augmented.
struct Sample {
  std::size_t set = 0;
  Rgb picture = {};
  std::optional<Rgb> twin = {};  // The same view of a degraded copy.
  // On the cells of the logits. All 0 if the crop holds no gaze.
  Map target = {};
  // The part of the original that is shown, in shares of its sides. People saw the original, so
  // that is where their centre bias lies.
  Interval across = {};
  Interval down = {};
  Map lesson = {};                    // The teacher's shares of the same cells. Empty without one.
  std::vector<Tensor> features = {};  // A frozen backbone's, as [1, height, width, channels].
};

enum class Target : std::uint8_t {
  shares,  // Of the gaze in view.
  levels,  // The blurred gaze, over its peak in the whole picture.
};

// A pixel at this level or above is of the salient class.
inline constexpr float kSalientLevel = 0.5F;

struct SampleOptions {
  Recipe::Augmentation augment;
  Size input;
  Size logits;
  Target target = Target::shares;
  bool with_twin = false;
};

Sample make_sample(const Example& example, const SampleOptions& options, Random& random);

// How many places of a picture a network of patches learns from at a time.
inline constexpr int kSalientPlaces = 10;
inline constexpr int kOtherPlaces = 20;

// Random places of `whole`, whose target has its picture's size: each one's mosaic, with a target
// of 1 near the peak and 0 far below it. A class that `whole` lacks is left out.
std::vector<Sample> draw_places(const Sample& whole, const Patches& patches, Random& random);

// Target::levels, with no augmentation.
Map levels_of(const Example& example, Size size);

}  // namespace fovea
