#include "networks/readout.h"

#include <string>

#include "networks/backbone.h"
#include "networks/decoder_blocks.h"

namespace fovea {
namespace {

NodeId frozen_features(Graph& g, NodeId picture, const std::vector<int>& blocks) {
  std::vector<NodeId> depths = dinov2_small(g, picture, blocks);
  for (NodeId& map : depths) map = g.layer_norm("features.norm", map);
  return g.concat(depths);
}

// The sum of a 1x1 conv on each scale's features, at the finest.
NodeId read_scales(Graph& g, const std::string& name, const std::vector<NodeId>& scales,
                   int width) {
  NodeId sum = 0;
  for (int i = 0; const NodeId features : scales) {
    const NodeId read =
        g.conv(name + ".read." + std::to_string(++i), features, {.channels = width});
    sum = i == 1 ? read : g.add(sum, g.resize_like(read, sum));
  }
  return sum;
}

NodeId refine_cells(Graph& g, const std::string& name, NodeId x) {
  x = separable_block(g, name + ".1", x, g.channels(x));
  x = separable_block(g, name + ".2", x, g.channels(x));
  // A token knows where in its patch a face is, which this turns into finer cells.
  return g.relu(g.conv_transpose(name + ".up", x, 16, {.kernel = 4, .stride = 2, .padding = 1}));
}

}  // namespace

Network readout_network(const NetworkOptions& options) {
  Network network{.graph = {},
                  .input = {.multiple = 2 * kDinoPatch},
                  .output = untrained_output_stage(options)};
  Graph& g = network.graph;
  network.features = {frozen_features(g, Graph::kInput, options.blocks)};
  for (const double scale : options.scales) {
    const NodeId small = g.apply(op::Downsample{static_cast<float>(scale)}, {Graph::kInput});
    network.features.push_back(frozen_features(g, small, options.blocks));
  }
  std::vector<NodeId> scales = network.features;
  for (NodeId& features : scales) features = g.dropout(features, options.dropout);

  NodeId x = read_scales(g, "decoder", scales, options.width);
  if (options.context) x = context_block(network, "decoder.context", x);
  x = output_conv(network, "decoder.logits", refine_cells(g, "decoder", x), 1 + options.biases,
                  false);
  if (!options.heads) return network;
  constexpr int kHeadsWidth = 64;
  const std::string name = "decoder.heads";
  const NodeId heads = refine_cells(g, name, read_scales(g, name, scales, kHeadsWidth));
  g.concat({x, output_conv(network, name + ".logits", heads, 0, true)});
  return network;
}

}  // namespace fovea
