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
  Rgb picture;
  std::optional<Rgb> twin;  // The same view of a degraded copy.
  // The share of the gaze in each cell of the logits. All 0 if the crop holds none.
  Map target;
  // The part of the original that is shown, in shares of its sides. People saw the original, so
  // that is where their centre bias lies.
  Interval across;
  Interval down;
};

Sample make_sample(const Example& example, const Recipe::Augmentation& augment, Size input,
                   Size logits, bool with_twin, Random& random);

}  // namespace fovea
