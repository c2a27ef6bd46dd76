#pragma once

#include <vector>

#include "networks/network.h"

namespace fovea {

struct ReadoutOptions {
  std::vector<int> blocks = {5, 7, 9, 11};  // Those of DINOv2 to read, counted from 0.
  std::vector<double> scales = {};  // Shares of the input's sides at which it is read as well.
  int width = 64;
  float dropout = 0;  // Of the features' channels, in training.
};

// A frozen DINOv2-small, and a light readout with a logit for every 7x7 pixels. Only the readout's
// weights, "decoder.*", can learn.
Network readout_network(const ReadoutOptions& options);

}  // namespace fovea
