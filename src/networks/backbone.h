// The pretrained feature extractors. Their weights keep the names of the published checkpoints.
#pragma once

#include <string>
#include <vector>

#include "graph/graph.h"
#include "model/pretrained.h"

namespace fovea {

// The last map of a backbone at each of its three coarsest strides.
struct Features {
  NodeId stride8 = 0;
  NodeId stride16 = 0;
  NodeId stride32 = 0;
};

template <typename... Parts>
std::string in_backbone(const Parts&... parts) {
  return (std::string(kBackbonePrefix) + ... + parts);
}

Features resnet18(Graph& g);
Features resnet50(Graph& g);
Features mobilenet_v3_large(Graph& g);
// The same without its last block and its last conv, which serve a classifier best.
Features mobilenet_v3_large_cut(Graph& g);
Features mobilenet_v4_conv_small(Graph& g);

// The side of the pixels that become one of DINOv2's tokens.
inline constexpr int kDinoPatch = 14;
inline constexpr int kDinoBlocks = 12;
// The maps that follow `blocks`, which count from 0 and rise. Calls on one graph share the weights.
std::vector<NodeId> dinov2_small(Graph& g, NodeId picture, const std::vector<int>& blocks);

}  // namespace fovea
