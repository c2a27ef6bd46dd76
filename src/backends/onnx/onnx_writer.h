#pragma once

#include <string>

#include "backends/onnx/onnx_file.h"
#include "graph/graph.h"

namespace fovea {

// Writes a graph for an `input` of one size, and returns its output. Both are [1, channels, height,
// width].
std::string write_in_onnx(const Graph& graph, const Weights& weights, const std::string& input,
                          Size size, OnnxFile& file);

}  // namespace fovea
