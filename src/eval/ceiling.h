// The human ceiling, or gold standard (Kuemmerer, Wallis & Bethge 2015). It predicts each observer
// from the others: a kernel density estimate of their fixations, mixed with the centre bias. The
// bandwidth is a fraction of the picture's longer side.
#pragma once

#include <span>

#include "eval/centre_bias.h"
#include "eval/scoring.h"
#include "fovea/evaluate.h"

namespace fovea {

// Whether some picture was seen by two observers.
bool has_ceiling(std::span<const Gaze> pictures);

Mixture fit_ceiling(std::span<const Gaze> pictures, const CentreBias& centre, int threads);

// auc, nss and ig, as means over all the picture's fixations. `truth` has its centre bias.
Outcome score_ceiling(const Gaze& gaze, Mixture mixture, const ImageGroundTruth& truth);

}  // namespace fovea
