#pragma once

#include <span>

#include "eval/centre_bias.h"
#include "eval/scoring.h"
#include "fovea/evaluate.h"

// The human ceiling predicts each observer from the others: their fixations, blurred by a share of
// the picture's longer side, and mixed with the centre bias.
namespace fovea {

// Whether some picture was seen by two observers.
bool has_ceiling(std::span<const Gaze> pictures);

Mixture fit_ceiling(std::span<const Gaze> pictures, const CentreBias& centre, int threads);

// auc, nss and ig, as means over all the picture's fixations. `truth` has its centre bias.
Outcome score_ceiling(const Gaze& gaze, Mixture mixture, const Truth& truth);

}  // namespace fovea
