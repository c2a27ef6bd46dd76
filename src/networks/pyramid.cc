#include "networks/pyramid.h"

namespace fovea {

NodeId separable_block(Graph& g, const std::string& name, NodeId x, int channels) {
  const int width = g.channels(x);
  x = g.conv(name + ".space", g.relu(x), {.channels = width, .kernel = 5, .groups = width});
  return g.relu(g.conv(name + ".channels", x, {.channels = channels}));
}

Network pyramid_network(Features (*backbone)(Graph&), const NetworkOptions& options) {
  Graph g;
  const Features features = backbone(g);
  const int width = options.width;
  const auto lateral = [&](const std::string& name, NodeId stage, int channels) {
    return g.conv(name + ".read", g.dropout(stage, options.dropout), {.channels = channels});
  };
  const auto top_down = [&](const std::string& name, NodeId coarse, NodeId stage) {
    const NodeId above = g.resize_like(coarse, stage);
    const int channels = g.channels(above);
    return separable_block(g, name, g.add(lateral(name, stage, channels), above), channels / 2);
  };

  NodeId x = separable_block(g, "decoder.32", lateral("decoder.32", features.stride32, 2 * width),
                             2 * width);
  x = top_down("decoder.16", x, features.stride16);
  x = top_down("decoder.8", x, features.stride8);
  g.conv("decoder.logits", x, {.channels = 1, .kernel = 3});
  return {.graph = g, .input = {}};
}

}  // namespace fovea
