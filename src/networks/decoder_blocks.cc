#include "networks/decoder_blocks.h"

#include <vector>

namespace fovea {

NodeId separable_block(Graph& g, const std::string& name, NodeId x, int channels) {
  const int width = g.channels(x);
  x = g.conv(name + ".space", g.relu(x), {.channels = width, .kernel = 5, .groups = width});
  return g.relu(g.conv(name + ".channels", x, {.channels = channels}));
}

NodeId context_block(Network& network, const std::string& name, NodeId x) {
  Graph& g = network.graph;
  const int width = g.channels(x);
  const NodeId features = g.relu(g.conv(name + ".features", x, {.channels = width}));
  const NodeId means = g.apply(op::GlobalAveragePool{}, {features});
  const NodeId gates =
      g.activate(Activation::hard_sigmoid, g.conv(name + ".gates", means, {.channels = width}));

  constexpr float kDamping = -8;
  Tensor& diagonal = network.presets[name + ".gates.weight"];
  diagonal = {{width, width, 1, 1}, std::vector<float>(std::size_t{1} * width * width)};
  for (std::size_t i = 0; i < diagonal.values.size(); i += width + 1) diagonal.values[i] = kDamping;
  network.presets[name + ".gates.bias"] = {{width}, std::vector<float>(width, 2)};

  const NodeId gated = g.apply(op::Gate{}, {features, gates});
  return g.add(g.conv(name + ".mix", gated, {.channels = width}), x);
}

NodeId output_conv(Network& network, const std::string& name, NodeId x, int logits, bool heads) {
  if (heads) {
    // Few cells are on a head (Lin et al. 2017), and a head is a few cells across.
    std::vector<float> bias(logits);
    bias.insert(bias.end(), {-4, 0, 0, 1.5F, 1.5F});
    logits += kHeadChannels;
    network.presets[name + ".bias"] = {{logits}, bias};
  }
  return network.graph.conv(name, x, {.channels = logits, .kernel = 3});
}

OutputStage untrained_output_stage(const NetworkOptions& options) {
  return {.mixed_biases = {{options.biases, 1, 1}, std::vector<float>(options.biases)},
          .has_heads = options.heads};
}

}  // namespace fovea
