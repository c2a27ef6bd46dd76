// The statistics of feature maps that post-training quantisation needs. They are keyed by node, so
// no file depends on how a backend fuses or quantises.
#pragma once

#include <map>
#include <vector>

#include "graph/graph.h"

namespace fovea {

// What training pictures gave in each channel of a map.
struct ChannelStatistics {
  std::vector<float> abs_max;
  std::vector<float> mean;

  bool operator==(const ChannelStatistics&) const = default;
};

// A conv may run in int8 if its input is here.
using Calibration = std::map<NodeId, ChannelStatistics>;

// The graph's input, and each layer's output after its epilogue.
std::vector<NodeId> layer_outputs(const Graph& graph);
// Those, less the inputs of convs so narrow that int8 gains no time and loses the most.
std::vector<NodeId> maps_to_calibrate(const Graph& graph);

// The ranges to quantise channels in. One that was near 0 in calibration may not be on another kind
// of picture, so none is under an eighth of the mean.
std::vector<float> widen_ranges(std::vector<float> abs_max);

}  // namespace fovea
