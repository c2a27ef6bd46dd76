// The backend that exports: each operator of a graph as ONNX's.
#pragma once

#include <map>
#include <string>

#include "backends/onnx/onnx_filters.h"
#include "graph/graph.h"

namespace fovea {

// Returns the graph's outputs by their names. `weights` holds no low-rank factors. Of the output
// stages, only a density's may have a dynamic size.
std::map<std::string, OnnxMap> write_in_onnx(const Graph& graph, const Weights& weights,
                                             const OnnxMap& input, OnnxFile& file);

}  // namespace fovea
