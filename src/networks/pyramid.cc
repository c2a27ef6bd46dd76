#include "networks/pyramid.h"

#include <string>

#include "networks/decoder_blocks.h"

namespace fovea {

Network pyramid_network(Features (*backbone)(Graph&), const NetworkOptions& options) {
  Network network{.graph = {}, .input = {}, .output = untrained_output_stage(options)};
  Graph& g = network.graph;
  const Features features = backbone(g);
  const int width = options.width;
  const auto lateral = [&](const std::string& name, NodeId stage, int channels) {
    return g.conv(name + ".read", g.dropout(stage, options.dropout), {.channels = channels});
  };
  const auto top_down = [&](const std::string& name, NodeId coarse, NodeId stage) {
    const NodeId above = g.resize_like(coarse, stage);
    return g.add(lateral(name, stage, g.channels(above)), above);
  };

  NodeId x = lateral("decoder.32", features.stride32, 2 * width);
  x = top_down("decoder.16", separable_block(g, "decoder.32", x, 2 * width), features.stride16);
  if (options.context) x = context_block(network, "decoder.context", x);
  x = top_down("decoder.8", separable_block(g, "decoder.16", x, width), features.stride8);
  x = separable_block(g, "decoder.8", x, width / 2);
  output_conv(network, "decoder.logits", x, 1 + options.biases, options.heads);
  return network;
}

}  // namespace fovea
