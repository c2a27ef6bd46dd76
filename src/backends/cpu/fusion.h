// Operator fusion: a conv's activations and residual adds become oneDNN's post-ops.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace fovea::cpu {

// One pass over memory: a node, and the nodes that are applied to its result before it is stored.
struct FusedStep {
  struct PostOp {
    NodeId node;     // An activation or an add.
    NodeId operand;  // For an add, the map to add. Otherwise -1.
  };
  NodeId head;
  std::vector<NodeId> inputs;  // The maps whose values the head reads.
  std::vector<PostOp> post_ops;
  NodeId result;  // The last node that this step computes.

  [[nodiscard]] std::vector<NodeId> reads() const;  // The inputs, and the post-ops' operands.
};

// The steps that compute a graph's outputs, in order.
std::vector<FusedStep> fuse(const Graph& graph);

}  // namespace fovea::cpu
