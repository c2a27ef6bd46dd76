#pragma once

#include <map>
#include <vector>

#include "backends/cpu/fusion.h"
#include "graph/graph.h"

// How a graph runs in int8. Every channel of a map has a unit of its own, which the convs on either
// side take into their weights, so no pass over a map is spent on rescaling it.
namespace fovea {

// What training pictures gave in each channel of a map.
struct Statistics {
  std::vector<float> peaks;  // Of the magnitude.
  std::vector<float> means;

  bool operator==(const Statistics&) const = default;
};
// A conv runs in int8 if its input is here.
using Calibration = std::map<NodeId, Statistics>;

// The input and the result of each fused step.
std::vector<NodeId> stored_maps(const Graph& graph);
// Those, less the inputs of convs so narrow that int8 gains no time and loses the most.
std::vector<NodeId> maps_to_calibrate(const Graph& graph);

struct Int8Map {
  std::vector<float> units;  // What 1 stands for, in each channel.
  bool is_signed = true;
  // Whether it exists in int8 alone. Otherwise it is a map of floats, which is copied for its
  // convs.
  bool is_stored = false;
};

// Every map that an int8 conv reads, and every other that can stay in int8 between convs.
std::map<NodeId, Int8Map> int8_maps(const Graph& graph, const std::vector<FusedStep>& steps,
                                    const Calibration& calibration);

// If not, a conv must compute them on true values, and change to its result's units after them.
bool extras_keep_units(const Graph& graph, const FusedStep& step);

// Rewrites `conv` to go from the units of `in` to those of `out`, or to true values if that is
// null. Its kernel becomes whole numbers up to `limit`. Returns what each output's sum is to be
// multiplied by. For the conv that runs a deconv, `out`'s channels repeat in each phase.
std::vector<float> quantise(FoldedConv& conv, int groups, const Int8Map& in,
                            const std::vector<float>& means, const Int8Map* out, float limit);

}  // namespace fovea
