// The output stage's operators on the CPU.
#pragma once

#include <functional>

#include "backends/backend.h"
#include "backends/cpu/map_view.h"

namespace fovea::cpu {

using PostprocessKernel = std::function<void(MapView<float> in, MapView<float> out)>;

// For a node of op::Postprocess, with its filters made for an input of `size`.
PostprocessKernel postprocess_kernel(const Node& node, const Weights& weights, Size size);

// For a graph of no other operators.
std::shared_ptr<const CompiledGraph> compile_postprocess(const Graph& graph, Weights weights);

}  // namespace fovea::cpu
