// Our feature pyramid decoder (after Lin et al. 2017), which `default` uses.
#pragma once

#include "networks/backbone.h"
#include "networks/network.h"

namespace fovea {

// Logits at stride 8, where it has `width` channels. The coarser strides have twice as many. The
// decoder's weights are named "decoder.*".
Network pyramid_network(Features (*backbone)(Graph&), const NetworkOptions& options);

}  // namespace fovea
