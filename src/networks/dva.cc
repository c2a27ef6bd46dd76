// Wang & Shen 2018, "Deep visual attention prediction": decoders on VGG-16's three deepest blocks,
// and a learned fusion. The original pads its input and crops; padding each layer does the same.

#include "networks/published.h"
#include "networks/vgg16.h"

namespace fovea {

Network dva() {
  Graph g;
  const auto ends = vgg16(g);
  std::vector<NodeId> branches;
  for (int block = 5; block >= 3; --block) branches.push_back(vgg16_branch(g, ends, block, 1));
  g.conv("decoder.fusion", g.concat(branches), {.channels = 1, .kernel = 3});
  return {.graph = g,
          .output = {.kind = OutputKind::sigmoid, .refine = 2},
          .branches = branches,
          .initialisation = Network::Initialisation{.deviation = 0.01, .bias = 0.1F}};
}

}  // namespace fovea
