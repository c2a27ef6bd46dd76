// Which node reads which at inference, when dropout does nothing and dead nodes are left out.
#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"

namespace fovea {

class Dataflow {
 public:
  explicit Dataflow(const Graph& graph);  // `graph` outlives this.

  // Whether some output depends on it. A dropout is live only if it is an output itself.
  [[nodiscard]] bool is_live(NodeId x) const { return is_live_[x]; }
  // The maps whose values it reads. A map of which it reads only the size is not among them.
  [[nodiscard]] const std::vector<NodeId>& sources(NodeId x) const { return sources_[x]; }
  // The activations and residual adds that follow a conv, as far as nothing else reads the maps
  // between them. Empty for any other node.
  [[nodiscard]] std::vector<NodeId> epilogue(NodeId x) const;

 private:
  const Graph& graph_;
  std::vector<std::vector<NodeId>> sources_;
  std::vector<std::vector<NodeId>> readers_;
  std::vector<bool> is_live_;
  std::vector<bool> is_output_;
};

// The map that the layer of this name gives, after its epilogue. Throws Error, with the cause
// alone, if there is no such layer.
NodeId find_layer_output(const Graph& graph, const std::string& layer);

}  // namespace fovea
