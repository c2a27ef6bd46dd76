#pragma once

#include <string>

#include "graph/graph.h"

namespace fovea {

struct PyramidOptions {
  std::string backbone;
  int width = 64;     // Channels at stride 8. The coarser strides have twice as many.
  float dropout = 0;  // Of the backbone's channels, in training.
};

// A 5x5 conv in two cheap halves, over space and then over channels, between two ReLUs.
NodeId mix(Graph& g, const std::string& name, NodeId x, int channels);

// fovea's own network: a backbone, and a light decoder that works from its coarsest stage down to
// logits at stride 8. The decoder's weights are named "decoder.*".
Graph pyramid_network(const PyramidOptions& options);

}  // namespace fovea
