// Maximum a posteriori fit of an output stage, by Newton's method.
#pragma once

#include <span>

#include "model/output_stage.h"

namespace fovea {

// A picture's logits, and the fraction of its gaze on each of their cells.
struct Observation {
  Map logits;
  Map gaze;
};

// The likeliest blur, gain and centre bias for the gaze, under a prior that keeps them near
// `start`.
OutputStage fit_stage(const OutputStage& start, std::span<const Observation* const> observations,
                      int threads);

}  // namespace fovea
