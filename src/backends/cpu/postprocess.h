// The output stage's operators on the CPU.
#pragma once

#include <functional>

#include "backends/cpu/host_ops.h"

namespace fovea::cpu {

using PostprocessKernel = std::function<void(MapView<float> in, MapView<float> out)>;

// For a node of op::Postprocess, with its filters made for an input of `size`.
PostprocessKernel postprocess_kernel(const Node& node, const Weights& weights, Size size);

}  // namespace fovea::cpu
