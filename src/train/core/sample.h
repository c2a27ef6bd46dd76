#pragma once

#include <cstddef>
#include <optional>

#include "base/random.h"
#include "imgproc/resample.h"
#include "train/core/gaze_set.h"
#include "train/core/recipe.h"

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
  Map teacher = {};                   // With Target::shares: the teacher's, if there is one.
  Map fixations = {};                 // With Target::levels: the gaze before it is blurred.
  std::vector<Tensor> hints = {};     // A teacher's feature maps, laid out as `features` are.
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
  // With Target::levels: if there is one, the target is the teacher's, with this log centre bias
  // over the view.
  const Map* teachers_centre_bias = nullptr;
};

Sample make_sample(const Example& example, const SampleOptions& options, Random& random);

// Raises levels to the power 1 / temperature, which above 1 broadens their peaks.
void soften(Map& levels, double temperature);

// How many places of a picture a network of patches learns from at a time.
inline constexpr int kSalientPlaces = 10;
inline constexpr int kOtherPlaces = 20;

// Random places of `whole`, whose target covers its picture: each one's mosaic, with a target
// of 1 near the peak and 0 far below it. A class that `whole` lacks is left out.
std::vector<Sample> draw_places(const Sample& whole, const Patches& patches, Random& random);

// The same for noise-contrastive estimation (Gutmann & Hyvarinen 2010). Places come from the
// target's density and from the uniform one, and each one's target is the chance that it came from
// the first. The logit that is learned is then the log density, plus a constant.
std::vector<Sample> draw_contrastive_places(const Sample& whole, const Patches& patches,
                                            Random& random);

// Target::levels, with no augmentation.
Map levels_of(const Example& example, Size size);

}  // namespace fovea
