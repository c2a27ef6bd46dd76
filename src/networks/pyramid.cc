#include "networks/pyramid.h"

#include "networks/backbone.h"

namespace fovea {

NodeId mix(Graph& g, const std::string& name, NodeId x, int channels) {
  const int width = g.channels(x);
  x = g.conv(name + ".space", g.relu(x), {.channels = width, .kernel = 5, .groups = width});
  return g.relu(g.conv(name + ".channels", x, {.channels = channels}));
}

Graph pyramid_network(const PyramidOptions& options) {
  Graph g;
  const Features features = add_backbone(g, options.backbone);
  const int width = options.width;
  const auto read = [&](const std::string& name, NodeId stage, int channels) {
    return g.conv(name + ".read", g.dropout(stage, options.dropout), {.channels = channels});
  };
  const auto descend = [&](const std::string& name, NodeId coarse, NodeId stage) {
    const NodeId above = g.resize_like(coarse, stage);
    const int channels = g.channels(above);
    return mix(g, name, g.add(read(name, stage, channels), above), channels / 2);
  };

  NodeId x = mix(g, "decoder.32", read("decoder.32", features.stride32, 2 * width), 2 * width);
  x = descend("decoder.16", x, features.stride16);
  x = descend("decoder.8", x, features.stride8);
  g.conv("decoder.logits", x, {.channels = 1, .kernel = 3});
  return g;
}

}  // namespace fovea
