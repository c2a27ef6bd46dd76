#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "fovea/evaluate.h"

// The centre bias and the human ceiling are both (1 - share) * blurred fixations + share * a
// fallback. This chooses the blur's width and the share that make held-out fixations likeliest.
namespace fovea {

// The two densities at a held-out fixation. The fallback is above 0.
struct Probe {
  double blurred;
  double fallback;
};

// Each picture counts alike, however many probes it has.
using Probes = std::vector<std::vector<Probe>>;

Mixture fit_mixture(double narrowest, double widest,
                    const std::function<Probes(double width)>& probes_at);

// Two numbers need no more evidence than this, which keeps fitting quick on a large set.
std::vector<std::size_t> pictures_to_probe(std::size_t count);
std::vector<std::size_t> fixations_to_probe(std::size_t count);

}  // namespace fovea
