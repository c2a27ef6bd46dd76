// Liu et al. 2015, "Predicting eye fixations using convolutional neural networks": whether a
// location is fixated, from a patch around it at each of three scales. The streams share their
// convs.

#include "base/fail.h"
#include "networks/published.h"

namespace fovea {
namespace {

// Gives a cell for each of the patches of `x`, which lie `spacing` pixels apart, and computes what
// they have in common once. Where patches start on odd cells too, a pool keeps every window, and
// later layers skip over those of other patches by dilation.
NodeId stream(Graph& g, NodeId x, int spacing, const std::string& dense) {
  int dilation = 1;
  const auto conv = [&](const std::string& name, int channels, int kernel, int stride = 1) {
    x = g.relu(g.conv(name, x, {channels, kernel, stride, /*padding=*/0, dilation}));
  };
  const auto pool = [&] {
    const int stride = spacing % 2 == 0 ? 2 : 1;
    x = g.max_pool(x, {.kernel = 2, .stride = stride, .dilation = dilation});
    spacing /= stride;
    dilation *= 2 / stride;
  };
  conv("convs.1", 96, 7);
  pool();
  conv("convs.2", 160, 3);
  pool();
  conv("convs.3", 288, 3);
  x = g.dropout(x, 0.5F, /*elementwise=*/true);
  pool();
  conv(dense, 512, 3, spacing);  // Fully connected, within a patch.
  return g.dropout(x, 0.5F, /*elementwise=*/true);
}

// From the mosaic of `cells` by `cells` locations to their logits.
Graph graph_for(const Patches& patches, int cells) {
  constexpr int kAlone = 8;  // A spacing that lets all three pools halve.
  Graph g;
  std::vector<NodeId> streams;
  for (int left = 0; const int scale : patches.scales) {
    const int extent = patches.extent(scale, cells);
    const int spacing = cells > 1 ? scale / patches.grid : kAlone;
    streams.push_back(stream(g, g.apply(op::Crop{left, extent}, {Graph::kInput}), spacing,
                             message("dense.", scale)));
    left += extent;
  }
  const NodeId x = g.relu(g.conv("dense.joint", g.concat(streams), {.channels = 512}));
  g.conv("dense.logit", g.dropout(x, 0.5F, /*elementwise=*/true), {.channels = 1});
  return g;
}

}  // namespace

Network mr_cnn() {
  const Patches patches{.scales = {400, 250, 150}, .side = 42, .grid = 50};
  return {.graph = graph_for(patches, patches.grid),
          .input = {.fixed = Size{400, 400}, .patches = patches},
          .resizable = false,
          .patch_graph = graph_for(patches, 1),
          .output = {.kind = OutputKind::sigmoid, .refine = 8},
          .initialisation = Network::Initialisation()};
}

}  // namespace fovea
