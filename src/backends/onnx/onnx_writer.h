// The backend that exports: each operator of a graph as ONNX's, for one size of input.
#pragma once

#include <map>
#include <string>

#include "backends/onnx/onnx_file.h"
#include "graph/graph.h"

namespace fovea {

// A value in an ONNX file, of the shape [1, channels, height, width].
struct OnnxMap {
  std::string name;
  Size size;
};

// Returns the graph's outputs by their names. `weights` holds no low-rank factors.
std::map<std::string, OnnxMap> write_in_onnx(const Graph& graph, const Weights& weights,
                                             const OnnxMap& input, OnnxFile& file);

// A separable filter, as a matrix on each side of the map.
OnnxMap write_filter(const OnnxMap& map, const AxisFilter& across, const AxisFilter& down,
                     OnnxFile& file);

}  // namespace fovea
