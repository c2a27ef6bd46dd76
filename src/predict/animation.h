// One prediction for all the frames of an animation, so that its crop can hold still.
#pragma once

#include "fovea/predictor.h"

namespace fovea {

// The mean density of a few frames. A head's box covers all the places where it is seen.
Prediction predict_animation(const Predictor& predictor, const Image& image,
                             const PredictOptions& options);

inline constexpr int kSampledFrames = 12;

}  // namespace fovea
