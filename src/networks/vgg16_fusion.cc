// The text of Ghariba, Shehata & McGuire 2019: a decoder on each of VGG-16's five blocks, and the
// mean of their predictions. It gives no kernels or widths, so these are dva's.

#include "networks/published.h"
#include "networks/vgg16.h"

namespace fovea {

Network vgg16_fusion(const NetworkOptions& options) {
  const std::vector<int>& blocks = options.branches;
  Graph g;
  const auto ends = vgg16(g);
  std::vector<NodeId> branches;
  branches.reserve(blocks.size());
  for (const int block : blocks) branches.push_back(vgg16_branch(g, ends, block, 2));
  g.mean(branches);
  return {.graph = g,
          .output = {.kind = OutputKind::soft_mask, .refine = 2},
          .branches = branches,
          .initialisation = Network::Initialisation{.deviation = 0.01}};
}

}  // namespace fovea
