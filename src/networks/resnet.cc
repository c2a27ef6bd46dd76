// He et al. 2016, "Deep residual learning for image recognition".

#include <array>
#include <string>

#include "networks/backbone.h"

namespace fovea {
namespace {

// convN with its batch norm bnN.
NodeId numbered_conv(Graph& g, const std::string& block, const char* number, NodeId x,
                     ConvOptions options) {
  options.norm = block + "bn" + number;
  options.bias = false;
  return g.conv(block + "conv" + number, x, options);
}

NodeId basic(Graph& g, const std::string& block, NodeId x, int width, int stride) {
  x = g.relu(numbered_conv(g, block, "1", x, {.channels = width, .kernel = 3, .stride = stride}));
  return numbered_conv(g, block, "2", x, {.channels = width, .kernel = 3});
}

NodeId bottleneck(Graph& g, const std::string& block, NodeId x, int width, int stride) {
  x = g.relu(numbered_conv(g, block, "1", x, {.channels = width}));
  x = g.relu(numbered_conv(g, block, "2", x, {.channels = width, .kernel = 3, .stride = stride}));
  return numbered_conv(g, block, "3", x, {.channels = 4 * width});
}

Features resnet(Graph& g, decltype(&basic) branch, const std::array<int, 4>& depths) {
  NodeId x = numbered_conv(g, in_backbone(), "1", Graph::kInput,
                           {.channels = 64, .kernel = 7, .stride = 2});
  x = g.max_pool(g.relu(x), {.kernel = 3, .stride = 2, .padding = 1});

  std::array<NodeId, 4> ends{};
  for (int layer = 0; layer < 4; ++layer) {
    for (int i = 0; i < depths.at(layer); ++i) {
      const std::string block =
          in_backbone("layer", std::to_string(layer + 1), ".", std::to_string(i), ".");
      const int stride = layer > 0 && i == 0 ? 2 : 1;
      const NodeId change = branch(g, block, x, 64 << layer, stride);
      if (stride != 1 || g.channels(change) != g.channels(x)) {
        x = g.conv(
            block + "downsample.0", x,
            {.channels = g.channels(change), .stride = stride, .norm = block + "downsample.1"});
      }
      x = g.relu(g.add(change, x));
    }
    ends.at(layer) = x;
  }
  return {ends[1], ends[2], ends[3]};
}

}  // namespace

Features resnet18(Graph& g) { return resnet(g, basic, {2, 2, 2, 2}); }
Features resnet50(Graph& g) { return resnet(g, bottleneck, {3, 4, 6, 3}); }

}  // namespace fovea
