// The constants that backends derive from a node's weights before they run it.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace fovea {

// A conv's weights with its batch norm and its layer scale multiplied in.
struct FoldedConv {
  std::vector<float> kernel;
  std::vector<float> bias;
};
FoldedConv fold_conv(const Node& node, const Weights& weights);

// What op::ToTokens adds to a blank token and the cells of `grid`: [1 + cells, channels].
Tensor interpolate_embeddings(const Node& tokens, const Weights& weights, Size grid);

// A centre bias over a grid of `size`. Nobody takes in a long picture at one glance, so past twice
// its short side, only its ends fall off, and the middle line of the bias fills all between them.
Map stretch_centre_bias(const Map& bias, Size size);
// The same for each of [count, height, width].
Tensor stretch_centre_biases(const Tensor& biases, Size size);

}  // namespace fovea
