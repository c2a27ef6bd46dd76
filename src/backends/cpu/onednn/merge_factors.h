// Merges low-rank factors into their kernels.
#pragma once

#include "graph/graph.h"

namespace fovea::cpu {

// Multiplies out all low-rank factors (low_rank.h), which leaves just the graph's own tensors.
Weights multiply_out_factors(const Graph& graph, Weights weights);

}  // namespace fovea::cpu
