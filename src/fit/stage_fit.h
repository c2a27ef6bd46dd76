#pragma once

#include <span>

#include "model/output_stage.h"

namespace fovea {

// A picture's logits, and the share of its gaze on each of their cells.
struct Viewing {
  Map logits;
  Map shares;
};

// The likeliest blur, gain and centre bias for the gaze, under a prior that keeps them near
// `start`.
OutputStage fit_stage(const OutputStage& start, std::span<const Viewing* const> viewings,
                      int threads);

}  // namespace fovea
