// Our readout network on frozen features, which `best` uses.
#pragma once

#include "networks/network.h"

namespace fovea {

// A frozen DINOv2-small, and a light readout with a logit for every 7x7 pixels. Only the readout's
// weights, "decoder.*", can learn.
Network readout_network(const NetworkOptions& options);

}  // namespace fovea
