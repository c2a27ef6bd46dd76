#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "imgproc/tensor.h"

namespace fovea {

// One pass over memory: a node, and the nodes that are applied to its result before it is stored.
struct FusedStep {
  struct Extra {
    NodeId node;     // An activation or an add.
    NodeId operand;  // For an add, the map to add. Otherwise -1.
  };
  NodeId head;
  std::vector<NodeId> inputs;  // The maps whose values the head reads.
  std::vector<Extra> extras;
  NodeId result;  // The last node that this step computes.
};

// The steps that predict with a graph, in order. Dropout is gone, and so is all that the output
// does not depend on. A conv takes in the activations and adds that follow it wherever nothing else
// reads the map between them.
std::vector<FusedStep> fuse(const Graph& graph);

// The map that the layer of this name gives, after any activation and residual add. Throws Error,
// with the cause alone, if there is no such layer.
NodeId layer_result(const Graph& graph, const std::string& layer);

// Every map whose values a step reads.
std::vector<NodeId> reads(const FusedStep& step);

// A conv's weights with its batch norm and its scale multiplied in.
struct FoldedConv {
  std::vector<float> kernel;
  std::vector<float> bias;
};
FoldedConv fold(const Node& conv, const Weights& weights);

// What Op::tokens adds to a blank token and the cells of `grid`: [1 + cells, channels].
Tensor token_embeddings(const Node& tokens, const Weights& weights, Size grid);

}  // namespace fovea
