// Data augmentation: turns an example into a network's input and target.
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
  std::optional<Rgb> degraded = {};  // The same view of a degraded copy.
  Rgb for_teacher = {};              // The same view, at an online teacher's size.
  // On the cells of the logits. All 0 if the crop holds no gaze.
  Map target = {};
  // The part of the original that is shown, in fractions of its sides. People saw the original, so
  // that is where their centre bias lies.
  Interval across = {};
  Interval down = {};
  Map teacher = {};    // With Target::density: the teacher's, or all 0.
  Tensor heads = {};   // With Target::density: as encode_heads() gives them, if they are known.
  Map fixations = {};  // With Target::saliency: the gaze before it is blurred.
  std::vector<Tensor> hints = {};     // A teacher's feature maps, laid out as `features` are.
  std::vector<Tensor> features = {};  // A frozen backbone's, as [1, height, width, channels].
};

enum class Target : std::uint8_t {
  density,   // The gaze in view, scaled to sum to 1.
  saliency,  // The blurred gaze, over its peak in the whole picture.
};

// A pixel at this level or above is of the salient class.
inline constexpr float kSalientLevel = 0.5F;

// Does to a picture something that saving it might.
using Degradation = std::function<Rgb(Rgb, Random&)>;

struct SampleOptions {
  Recipe::Augmentation augment;
  Size input;
  Size logits;
  Target target = Target::density;
  const Degradation* degrade = nullptr;  // With one, the sample gets a degraded copy.
  // With Target::saliency: if there is one, the target is the teacher's, with this log centre bias
  // over the view.
  const Map* teachers_centre_bias = nullptr;
  Point extent = {1, 1};                    // As a Frame's.
  std::optional<Size> teachers_input = {};  // Of an online teacher.
};

Sample make_sample(const Example& example, const SampleOptions& options, Random& random);

// Stretches a part of an example's picture, in fractions of its sides, over `size`.
Rgb view_picture(const Example& example, Interval across, Interval down, Size size);

// Raises levels to the power 1 / temperature, which above 1 broadens their peaks.
void soften(Map& levels, double temperature);

// How many patches of a picture a patch classifier learns from at a time.
inline constexpr int kPositivePatches = 10;
inline constexpr int kNegativePatches = 20;

// Random locations of `whole`, whose target covers its picture: each one's mosaic, with a target
// of 1 near the peak and 0 far below it. A class that `whole` lacks is left out.
std::vector<Sample> draw_patches(const Sample& whole, const Patches& patches, Random& random);

// The same for noise-contrastive estimation (Gutmann & Hyvarinen 2010). Locations come from the
// target's density and from the uniform one, and each one's target is the chance that it came from
// the first. The logit that is learned is then the log density, plus a constant.
std::vector<Sample> draw_contrastive_patches(const Sample& whole, const Patches& patches,
                                             Random& random);

// Target::saliency, with no augmentation.
Map saliency_target(const Example& example, Size size);

}  // namespace fovea
