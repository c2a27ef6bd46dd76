#include "backends/cpu/quantisation.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>

#include "imgproc/simd.h"

namespace fovea {
namespace {

bool is_relu(const Node& node) {
  return node.op == Op::activation && node.activation == Activation::relu;
}

// Whether scaling a channel of every input scales that channel of the result alike.
bool keeps_units(const Node& node) {
  return is_relu(node) || node.op == Op::add || node.op == Op::resize_like ||
         node.op == Op::max_pool;
}

// Maps that are added, pooled or resized into each other must share their units. They form a
// family, which is stored in int8 only if every step at its edges can change units.
class Families {
 public:
  Families(const Graph& graph, const std::vector<FusedStep>& steps, const Calibration& calibration)
      : parent_(graph.nodes().size()), needs_floats_(parent_.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
    needs_floats_.front() = needs_floats_.back() = true;
    for (const FusedStep& step : steps) {
      const Node& head = graph.nodes()[step.head];
      const std::vector<NodeId> maps = reads(step);
      const bool converts = head.has_kernel() || head.op == Op::gate || head.op == Op::global_mean;
      const bool is_float_conv = head.has_kernel() && !calibration.contains(maps[0]);
      if (is_float_conv || !calibration.contains(step.result))
        needs_floats_[root(step.result)] = true;
      if (head.op == Op::gate) {
        needs_floats_[root(maps[1])] = true;
        continue;
      }
      const bool is_stored = head.has_kernel() ? maps.size() == 1 || extras_keep_units(graph, step)
                                               : keeps_units(head);
      if (!is_stored) needs_floats_[root(step.result)] = true;
      for (const NodeId map : std::span(maps).subspan(converts ? 1 : 0)) join(map, step.result);
    }
  }

  [[nodiscard]] NodeId root(NodeId map) const {
    while (parent_[map] != map) map = parent_[map];
    return map;
  }
  [[nodiscard]] bool is_stored(NodeId map) const { return !needs_floats_[root(map)]; }

 private:
  void join(NodeId a, NodeId b) {
    const NodeId kept = root(a);
    const NodeId other = root(b);
    needs_floats_[kept] = needs_floats_[kept] || needs_floats_[other];
    parent_[other] = kept;
  }

  std::vector<NodeId> parent_;
  std::vector<bool> needs_floats_;
};

std::vector<bool> signed_maps(const Graph& graph, const std::vector<FusedStep>& steps) {
  std::vector<bool> is_signed(graph.nodes().size(), true);
  for (const FusedStep& step : steps) {
    const Node& head = graph.nodes()[step.head];
    const Node& last = graph.nodes()[step.result];
    const bool is_share = last.op == Op::activation && last.activation == Activation::hard_sigmoid;
    const bool keeps_signs = keeps_units(head) || head.op == Op::gate || head.op == Op::global_mean;
    const auto signed_input = [&](NodeId map) { return is_signed[map]; };
    is_signed[step.result] = !is_relu(last) && !is_share &&
                             (!keeps_signs || std::ranges::any_of(step.inputs, signed_input));
  }
  return is_signed;
}

// A channel that was silent in calibration may speak on another kind of picture.
void peaks_to_units(Int8Map& map) {
  const float mean =
      std::reduce(map.units.begin(), map.units.end()) / static_cast<float>(map.units.size());
  const float least = std::max(mean / 8, 1e-12F);
  for (float& unit : map.units) unit = std::max(unit, least) / (map.is_signed ? 127.0F : 255.0F);
}

struct Rounding {
  float step;   // What 1 stands for.
  float drift;  // What rounding adds to the filter's mean result.
};

// `means` are in `units`.
FOVEA_VECTORISED Rounding round_filter(std::span<float> filter, const float* units,
                                       const float* means, float limit) {
  float peak = 1e-30F;
#pragma omp simd reduction(max : peak)
  for (std::size_t i = 0; i < filter.size(); ++i) {
    filter[i] *= units[i];
    peak = std::abs(filter[i]) > peak ? std::abs(filter[i]) : peak;
  }
  float drift = 0;
#pragma omp simd reduction(+ : drift)
  for (std::size_t i = 0; i < filter.size(); ++i) {
    const float exact = filter[i] * (limit / peak);
    filter[i] = std::nearbyint(exact);
    drift += (filter[i] - exact) * means[i];
  }
  return {peak / limit, drift * peak / limit};
}

}  // namespace

bool extras_keep_units(const Graph& graph, const FusedStep& step) {
  return std::ranges::all_of(
      step.extras, [&](FusedStep::Extra extra) { return keeps_units(graph.nodes()[extra.node]); });
}

std::vector<NodeId> stored_maps(const Graph& graph) {
  std::vector<NodeId> maps = {Graph::kInput};
  for (const FusedStep& step : fuse(graph)) maps.push_back(step.result);
  return maps;
}

std::vector<NodeId> maps_to_calibrate(const Graph& graph) {
  constexpr int kNarrow = 16;
  std::vector<NodeId> maps = stored_maps(graph);
  for (const FusedStep& step : fuse(graph)) {
    const Node& head = graph.nodes()[step.head];
    if (head.has_kernel() && std::max(head.channels, graph.channels(step.inputs[0])) <= kNarrow)
      std::erase(maps, step.inputs[0]);
  }
  return maps;
}

std::map<NodeId, Int8Map> int8_maps(const Graph& graph, const std::vector<FusedStep>& steps,
                                    const Calibration& calibration) {
  const Families families(graph, steps, calibration);
  const std::vector<bool> is_signed = signed_maps(graph, steps);
  std::map<NodeId, Int8Map> shared;
  for (const FusedStep& step : steps) {
    if (!families.is_stored(step.result)) continue;
    const std::vector<float>& own = calibration.at(step.result).peaks;
    Int8Map& family =
        shared.try_emplace(families.root(step.result), own, false, true).first->second;
    family.is_signed = family.is_signed || is_signed[step.result];
    for (std::size_t c = 0; c < own.size(); ++c)
      family.units[c] = std::max(family.units[c], own[c]);
  }

  std::map<NodeId, Int8Map> maps;
  for (const FusedStep& step : steps) {
    if (families.is_stored(step.result)) maps[step.result] = shared.at(families.root(step.result));
    if (!graph.nodes()[step.head].has_kernel() || !calibration.contains(step.inputs[0])) continue;
    maps.try_emplace(step.inputs[0], calibration.at(step.inputs[0]).peaks,
                     is_signed[step.inputs[0]]);
  }
  for (auto& [node, map] : maps) peaks_to_units(map);
  return maps;
}

// The bias makes up for the drift (Nagel et al. 2019), which is most of the error in the weights.
std::vector<float> quantise(FoldedConv& conv, int groups, const Int8Map& in,
                            const std::vector<float>& means, const Int8Map* out, float limit) {
  const std::size_t outputs = conv.bias.size();
  const std::size_t fan_in = conv.kernel.size() / outputs;
  const std::size_t taps = fan_in * groups / in.units.size();
  // Of what each weight reads, group after group.
  std::vector<float> units;
  std::vector<float> levels;
  for (std::size_t c = 0; c < in.units.size(); ++c) {
    units.insert(units.end(), taps, in.units[c]);
    levels.insert(levels.end(), taps, means[c] / in.units[c]);
  }

  std::vector<float> scales(outputs);
  for (std::size_t c = 0; c < outputs; ++c) {
    const float unit = out == nullptr ? 1 : out->units[c % out->units.size()];
    const std::size_t first = c * groups / outputs * fan_in;
    const auto [step, drift] = round_filter(std::span(conv.kernel).subspan(c * fan_in, fan_in),
                                            &units[first], &levels[first], limit);
    scales[c] = step / unit;
    conv.bias[c] = (conv.bias[c] - drift) / unit;
  }
  return scales;
}

}  // namespace fovea
