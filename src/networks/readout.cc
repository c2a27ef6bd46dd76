#include "networks/readout.h"

#include <string>

#include "networks/backbone.h"
#include "networks/pyramid.h"

namespace fovea {

Network readout_network(const NetworkOptions& options) {
  Network network{.graph = {}, .input = {.multiple = 2 * kDinoPatch}};
  Graph& g = network.graph;
  const auto read = [&](NodeId picture) {
    std::vector<NodeId> depths = dinov2_small(g, picture, options.blocks);
    for (NodeId& map : depths) map = g.layer_norm("features.norm", map);
    const NodeId features = network.features.emplace_back(g.concat(depths));
    return g.conv("decoder.read." + std::to_string(network.features.size()),
                  g.dropout(features, options.dropout), {.channels = options.width});
  };

  NodeId x = read(Graph::kInput);
  for (const double scale : options.scales) {
    const NodeId coarse = read(g.apply(op::Downsample{static_cast<float>(scale)}, {Graph::kInput}));
    x = g.add(x, g.resize_like(coarse, x));
  }
  x = separable_block(g, "decoder.1", x, options.width);
  x = separable_block(g, "decoder.2", x, options.width);
  // A token knows where in its patch a face is, which this turns into finer cells.
  x = g.relu(g.conv_transpose("decoder.up", x, 16, {.kernel = 4, .stride = 2, .padding = 1}));
  g.conv("decoder.logits", x, {.channels = 1, .kernel = 3});
  return network;
}

}  // namespace fovea
