#include "networks/vgg16.h"

#include "base/fail.h"
#include "networks/backbone.h"

namespace fovea {

const std::array<std::vector<int>, 5>& vgg16_blocks() {
  static const std::array<std::vector<int>, 5> blocks = {
      {{64, 64}, {128, 128}, {256, 256, 256}, {512, 512, 512}, {512, 512, 512}}};
  return blocks;
}

std::array<NodeId, 5> vgg16(Graph& g, bool with_norms) {
  std::array<NodeId, 5> ends{};
  NodeId x = Graph::kInput;
  int layer = 0;  // The checkpoint counts ReLUs and pools too.
  for (std::size_t block = 0; block < ends.size(); ++block, ++layer) {
    if (block > 0) x = g.max_pool(x, kVgg16Pool);
    for (const int width : vgg16_blocks().at(block)) {
      const std::string norm = with_norms ? message("norms.", layer) : "";
      x = g.relu(g.conv(in_backbone("features.", std::to_string(layer)), x,
                        {.channels = width, .kernel = 3, .norm = norm, .bias = true}));
      layer += 2;
    }
    ends.at(block) = x;
  }
  return ends;
}

NodeId vgg16_branch(Graph& g, const std::array<NodeId, 5>& ends, int block, int classes) {
  const std::string name = message("decoder.", block, '.');
  NodeId x = ends.at(block - 1);
  if (block == 1) x = g.relu(g.conv(name + "conv", x, {.channels = 64, .kernel = 3}));
  for (int above = block - 1; above >= 1; --above) {
    const int width = g.channels(ends.at(above - 1));
    x = g.relu(g.conv_transpose(message(name, "up", above), x, width, {4, 2, 1}));
  }
  return g.conv(name + "logits", x, {.channels = classes, .kernel = 3});
}

}  // namespace fovea
