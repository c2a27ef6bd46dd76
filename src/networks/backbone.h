#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace fovea {

// The last map of a backbone at each of its three coarsest strides.
struct Features {
  NodeId stride8 = 0;
  NodeId stride16 = 0;
  NodeId stride32 = 0;
};

// A backbone's weights have this, and then the name they have in its published checkpoint.
inline constexpr std::string_view kBackbonePrefix = "backbone.";

template <typename... Parts>
std::string in_backbone(const Parts&... parts) {
  return (std::string(kBackbonePrefix) + ... + parts);
}

Features resnet18(Graph& g);
Features resnet50(Graph& g);
Features mobilenet_v3_large(Graph& g);
// The same without its last block and its last conv, which serve a classifier best.
Features mobilenet_v3_large_cut(Graph& g);

// The side of the pixels that become one of DINOv2's tokens.
inline constexpr int kDinoPatch = 14;
inline constexpr int kDinoBlocks = 12;
// The maps that follow `blocks`, which count from 0 and rise. Calls on one graph share the weights.
std::vector<NodeId> dinov2_small(Graph& g, NodeId picture, const std::vector<int>& blocks);

// Whether it has the form OWNER/MODEL, or OWNER/MODEL@REVISION.
bool is_hub_name(const std::string& name);

// By timm's name for the architecture. Throws Error for one that fovea lacks.
Features add_backbone(Graph& g, const std::string& name);

// Replaces the backbone's part of `weights` with a checkpoint's, whose classifier is ignored.
// Errors call the checkpoint `name`.
void load_backbone(const Graph& g, std::string_view checkpoint, const std::string& name,
                   Weights& weights);

}  // namespace fovea
