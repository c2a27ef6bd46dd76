// What the code of Ghariba, Shehata & McGuire 2019 builds: MATLAB's stock two-class SegNet on
// VGG-16. The decoder mirrors the encoder, and its last conv too has a batch norm and a ReLU.

#include "base/fail.h"
#include "networks/published.h"
#include "networks/vgg16.h"

namespace fovea {

Network segnet() {
  Graph g;
  const auto ends = vgg16(g, /*with_norms=*/true);
  NodeId x = g.max_pool(ends.back(), kVgg16Pool);
  for (int block = 5; block >= 1; --block) {
    x = g.apply(op::MaxUnpool{kVgg16Pool.kernel}, {x, ends.at(block - 1)});
    std::vector<int> widths = vgg16_blocks().at(block - 1);
    widths.back() = block > 1 ? g.channels(ends.at(block - 2)) : 2;
    for (int layer = 1; const int width : widths) {
      const std::string name = message("decoder.", block, '.', layer++);
      x = g.relu(g.conv(name + ".conv", x,
                        {.channels = width, .kernel = 3, .norm = name + ".norm", .bias = true}));
    }
  }
  return {.graph = g,
          .output = {.kind = OutputKind::hard_mask, .blur = 10, .refine = 1},
          .initialisation = Network::Initialisation(),
          .batch_statistics = true};
}

}  // namespace fovea
