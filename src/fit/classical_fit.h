// Learns the few numbers of the classical methods that have any.
#pragma once

#include <optional>
#include <span>

#include "fovea/dataset.h"
#include "imgproc/tensor.h"

namespace fovea::classical {

// A picture that has gaze, and its set's blur.
struct TrainingImage {
  const Stimulus* stimulus;
  std::optional<double> sigma_px;
};

// Each is seeded, and threads change nothing. `images` is not empty.
Weights fit_aim(std::span<const TrainingImage> images, int threads);
Weights fit_judd(std::span<const TrainingImage> images, int threads);
Weights fit_centre(std::span<const TrainingImage> images, int threads);

}  // namespace fovea::classical
