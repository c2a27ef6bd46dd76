// Fits a Mixture by maximum likelihood on held-out fixations. The centre bias and the human ceiling
// are both one.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "fovea/evaluate.h"

namespace fovea {

// The two densities at a held-out fixation. The fallback is above 0.
struct HeldOutDensities {
  double blurred;
  double fallback;
};

// Each picture counts alike, however many fixations it has.
using HeldOutSet = std::vector<std::vector<HeldOutDensities>>;

Mixture fit_mixture(double narrowest, double widest,
                    const std::function<HeldOutSet(double width)>& evaluate_width);

// Two numbers need no more evidence than this, which keeps fitting quick on a large set.
std::vector<std::size_t> subsample_pictures(std::size_t count);
std::vector<std::size_t> subsample_fixations(std::size_t count);

}  // namespace fovea
