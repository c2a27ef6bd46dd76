// Folds, quantises and lays out a network's weights for the fused kernels.
//
// Maps are quantised asymmetrically and per channel, and a conv folds its input's scales into its
// weights (Krishnamoorthi 2018). A depthwise conv computes in fp32.
#pragma once

#include "backends/cpu/packed_network.h"
#include "graph/calibration.h"
#include "imgproc/normalisation.h"

namespace fovea::cpu {

bool can_pack(const Graph& graph, const Calibration& calibration);

// `weights` has no low-rank factors.
PackedNetwork pack_network(const Normalisation& normalisation, const Graph& graph,
                           const Weights& weights, const Calibration& calibration);

}  // namespace fovea::cpu
