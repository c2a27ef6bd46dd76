// Pan et al. 2016, "Shallow and deep convolutional networks for saliency prediction", as the
// paper's figure draws it. The released code is a smaller network. A fully connected layer is a
// conv that covers its input.

#include "networks/published.h"

namespace fovea {

Network shallownet() {
  constexpr Window kOverlapping = {.kernel = 3, .stride = 2, .ceil = true};
  constexpr int kSide = 48;
  Graph g;
  NodeId x = g.relu(g.conv("convs.1", Graph::kInput, {.channels = 32, .kernel = 5, .padding = 0}));
  x = g.max_pool(x, {.kernel = 2, .stride = 2});
  x = g.relu(g.conv("convs.2", x, {.channels = 64, .kernel = 3, .padding = 0}));
  x = g.max_pool(x, kOverlapping);
  x = g.relu(g.conv("convs.3", x, {.channels = 128, .kernel = 3, .padding = 0}));
  x = g.max_pool(x, kOverlapping);
  x = g.conv("dense.1", x, {.channels = 2 * kSide * kSide, .kernel = 10, .padding = 0});
  x = g.apply(op::Maxout{}, {x});
  x = g.conv("dense.2", x, {.channels = kSide * kSide});
  g.apply(op::DepthToSpace{kSide}, {x});
  return {.graph = g,
          .input = {.fixed = Size{96, 96}, .mean = {0, 0, 0}, .deviation = {1, 1, 1}},
          .resizable = false,
          .output = {.kind = OutputKind::stretched, .blur = 3, .refine = 1},
          .initialisation = Network::Initialisation{.deviation = 0.01, .bias = 0.1F}};
}

}  // namespace fovea
