// Which layers the fused kernels make of a graph, and in what form each map passes between them.
#pragma once

#include <optional>
#include <vector>

#include "backends/cpu/fusion.h"
#include "backends/cpu/packed_network.h"
#include "graph/calibration.h"

namespace fovea::cpu {

struct LayerPlan {
  std::vector<FusedStep> steps;
  std::vector<PackedLayer> layers;  // One for each step, with no weights yet.
  std::vector<PackedMap> maps;      // By node.
};

// Nothing if the graph has an operator that the kernels lack, or no depthwise conv: oneDNN is as
// fast on the others.
std::optional<LayerPlan> plan_layers(const Graph& graph, const Calibration& calibration);

}  // namespace fovea::cpu
