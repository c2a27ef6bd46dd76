// Post-training quantisation to int8, symmetric and per channel (Krishnamoorthi 2018). The convs on
// either side of a map fold its scales into their weights, so no pass is spent on rescaling it.
#pragma once

#include <map>
#include <vector>

#include "backends/cpu/fusion.h"
#include "graph/calibration.h"
#include "graph/constant_folding.h"

namespace fovea::cpu {

struct QuantisedMap {
  std::vector<float> scales;  // The real value of one step, in each channel.
  bool is_signed = true;
  // True if it exists in int8 alone. Otherwise it is a map of floats, which is quantised for its
  // convs.
  bool is_stored = false;
};

// Every map that an int8 conv reads, and every other that can stay in int8 between convs.
std::map<NodeId, QuantisedMap> quantise_maps(const Graph& graph,
                                             const std::vector<FusedStep>& steps,
                                             const Calibration& calibration);

// True if every post-op commutes with per-channel scaling, as ReLU and add do. Otherwise the conv
// applies its post-ops to real values, and then requantises.
bool post_ops_commute_with_scaling(const Graph& graph, const FusedStep& step);

// Rewrites `conv` to go from the scales of `in` to those of `out`, or to real values if that is
// null. Its kernel becomes whole numbers up to `limit`. Returns what each output's sum is to be
// multiplied by. For a sub-pixel conv, `out`'s channels repeat in each phase.
std::vector<float> quantise_conv(FoldedConv& conv, int groups, const QuantisedMap& in,
                                 const std::vector<float>& input_means, const QuantisedMap* out,
                                 float limit);

}  // namespace fovea::cpu
