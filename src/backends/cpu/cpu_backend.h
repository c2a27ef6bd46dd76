// The backend that predicts. Mobile networks in int8 run on our own fused kernels, and all others
// on oneDNN. docs/architecture.md describes both.
#pragma once

#include "backends/backend.h"

namespace fovea {

const Backend& cpu_backend();

bool cpu_supports(Precision precision);
// Whether a network that cpu::can_pack() then runs on the fused kernels.
bool runs_fused(Precision asked);

// Multiplies out all low-rank factors (low_rank.h), which leaves just the graph's own tensors.
Weights merge_factors(const Graph& graph, Weights weights);

}  // namespace fovea
