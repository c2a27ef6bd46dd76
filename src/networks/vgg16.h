// VGG-16 (Simonyan & Zisserman 2015) without its fully connected layers, and the decoder that two
// of the published networks put on it.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace fovea {

// The widths of each block's 3x3 convs.
const std::array<std::vector<int>, 5>& vgg16_blocks();

inline constexpr Window kVgg16Pool = {.kernel = 2, .stride = 2};

// The end of each block, before its pool. The pretrained weights have no batch norms, so any that
// are added are named "norms.*".
std::array<NodeId, 5> vgg16(Graph& g, bool with_norms = false);

// Doubles the end of `block`, counted from 1, until it has the input's size, and reads `classes`
// logits from it. Its weights are named "decoder.BLOCK.*".
NodeId vgg16_branch(Graph& g, const std::array<NodeId, 5>& ends, int block, int classes);

}  // namespace fovea
