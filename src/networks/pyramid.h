// Our feature pyramid decoder (after Lin et al. 2017), which `default` uses.
#pragma once

#include <string>

#include "networks/backbone.h"
#include "networks/network.h"

namespace fovea {

// A depthwise-separable 5x5 conv between two ReLUs.
NodeId separable_block(Graph& g, const std::string& name, NodeId x, int channels);

// Logits at stride 8, where it has `width` channels. The coarser strides have twice as many. The
// decoder's weights are named "decoder.*".
Network pyramid_network(Features (*backbone)(Graph&), const NetworkOptions& options);

}  // namespace fovea
