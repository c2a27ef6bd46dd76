// Pictures and gaze whose truth is known. It needs no test framework.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "base/fail.h"
#include "base/random.h"
#include "imgproc/resample.h"
#include "imgproc/tensor.h"
#include "testing/blob.h"
#include "train/core/gaze_set.h"

namespace fovea::test {

inline constexpr Size kSpotPicture{96, 64};

// A bright spot on black, with the gaze round `target`.
inline Example spot(Point at, Point target, double scatter, Random& random) {
  Rgb picture(kSpotPicture);
  const Map light = blob(kSpotPicture, at, 4);
  for (std::size_t i = 0; i < picture.values.size(); ++i) {
    picture.values[i] = static_cast<std::uint8_t>(255 * light.values[i / 3]);
  }
  Example example;
  example.size = kSpotPicture;
  example.picture = [picture](Size size) { return resize(picture, size); };
  example.sigma = 6;
  for (int i = 0; i < 30; ++i) {
    example.fixations.push_back({target.x + random.uniform(-scatter, scatter),
                                 target.y + random.uniform(-scatter, scatter)});
  }
  return example;
}

// People look at the spot, or if `fixed` is given, there whatever the picture shows.
inline GazeSet spots(std::uint64_t seed, std::optional<Point> fixed = {}) {
  Random random(seed);
  GazeSet set{message("spots-", seed), {}};
  for (int i = 0; i < 16; ++i) {
    const Point at{random.uniform(12, 84), random.uniform(12, 52)};
    set.examples.push_back(spot(at, fixed.value_or(at), 4, random));
  }
  return set;
}

// Its density lies round the example's first fixation.
inline void add_teacher(Example& example) {
  example.teacher = [at = example.fixations[0]] { return SoftLabel{blob(kSpotPicture, at, 4)}; };
}

// A stand-in for lossy saving.
inline Rgb coarsen(Rgb picture, Random& /*random*/) {
  for (std::uint8_t& value : picture.values) value = value / 16 * 16;
  return picture;
}

// A stand-in for a teacher's features: the picture itself, at a small size.
inline std::vector<Tensor> thumbnail_features(const Rgb& picture) {
  const Rgb small = resize(picture, {8, 4});
  return {{{1, 4, 8, 3}, {small.values.begin(), small.values.end()}}};
}

}  // namespace fovea::test
