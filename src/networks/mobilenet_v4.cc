// Qin et al. 2024, "MobileNetV4": the small convolutional network, less its last conv.

#include <initializer_list>
#include <string>

#include "networks/backbone.h"

namespace fovea {
namespace {

// A universal inverted bottleneck. Either depthwise conv is left out if its kernel is 0.
struct Bottleneck {
  int first_kernel;
  int middle_kernel;
  int expanded;
};

NodeId conv_and_norm(Graph& g, const std::string& layer, NodeId x, ConvOptions options) {
  options.norm = layer + ".bn";
  options.bias = false;
  return g.conv(layer + ".conv", x, options);
}

// Its first block halves the map.
NodeId bottleneck_stage(Graph& g, int number, NodeId x, int channels,
                        std::initializer_list<Bottleneck> blocks) {
  for (int index = 0; const auto& [first_kernel, middle_kernel, expanded] : blocks) {
    const std::string block =
        in_backbone("blocks.", std::to_string(number), ".", std::to_string(index), ".");
    const int stride = index++ == 0 ? 2 : 1;
    NodeId y = x;
    if (first_kernel > 0) {
      y = conv_and_norm(
          g, block + "dw_start", y,
          {.channels = g.channels(y), .kernel = first_kernel, .groups = g.channels(y)});
    }
    y = g.relu(conv_and_norm(g, block + "pw_exp", y, {.channels = expanded}));
    if (middle_kernel > 0) {
      y = g.relu(conv_and_norm(
          g, block + "dw_mid", y,
          {.channels = expanded, .kernel = middle_kernel, .stride = stride, .groups = expanded}));
    }
    y = conv_and_norm(g, block + "pw_proj", y, {.channels = channels});
    x = stride == 1 ? g.add(y, x) : y;
  }
  return x;
}

}  // namespace

Features mobilenet_v4_conv_small(Graph& g) {
  NodeId x = Graph::kInput;
  const auto dense = [&](const std::string& conv, const std::string& norm, int channels,
                         int kernel) {
    x = g.relu(g.conv(in_backbone(conv), x,
                      {.channels = channels,
                       .kernel = kernel,
                       .stride = kernel > 1 ? 2 : 1,
                       .norm = in_backbone(norm)}));
  };
  dense("conv_stem", "bn1", 32, 3);
  dense("blocks.0.0.conv", "blocks.0.0.bn1", 32, 3);
  dense("blocks.0.1.conv", "blocks.0.1.bn1", 32, 1);
  dense("blocks.1.0.conv", "blocks.1.0.bn1", 96, 3);
  dense("blocks.1.1.conv", "blocks.1.1.bn1", 64, 1);

  Features out{.stride8 = x};
  out.stride16 = bottleneck_stage(
      g, 2, x, 96, {{5, 5, 192}, {0, 3, 192}, {0, 3, 192}, {0, 3, 192}, {0, 3, 192}, {3, 0, 384}});
  out.stride32 = bottleneck_stage(
      g, 3, out.stride16, 128,
      {{3, 3, 576}, {5, 5, 512}, {0, 5, 512}, {0, 5, 384}, {0, 3, 512}, {0, 3, 512}});
  return out;
}

}  // namespace fovea
