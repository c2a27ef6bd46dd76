#include "graph/quantisation.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>

#include "core/simd.h"

namespace fovea {
namespace {

bool is_relu(const Node& node) {
  return node.op == Op::activation && node.activation == Activation::relu;
}

// Whether scaling a channel of every input scales that channel of the result alike.
bool keeps_units(const Node& node) {
  return is_relu(node) || node.op == Op::add || node.op == Op::resize_like ||
         (node.op == Op::max_pool && node.window.dilation == 1);
}

// Maps that are added, pooled or resized into each other must share their units. They form a
// family, which is stored in int8 only if every step at its edges can change units.
class Families {
 public:
  Families(const Graph& graph, const std::vector<FusedStep>& steps)
      : parent_(graph.nodes().size()), needs_floats_(parent_.size()) {
    std::iota(parent_.begin(), parent_.end(), 0);
    needs_floats_.front() = needs_floats_.back() = true;
    for (const FusedStep& step : steps) {
      const Node& head = graph.nodes()[step.head];
      const std::vector<NodeId> maps = reads(step);
      const bool converts =
          head.op == Op::conv || head.op == Op::gate || head.op == Op::global_mean;
      if (head.op == Op::gate) {
        needs_floats_[root(maps[1])] = true;
        continue;
      }
      const bool is_stored = head.op == Op::conv
                                 ? maps.size() == 1 || extras_keep_units(graph, step)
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

// Returns the value of one step.
FOVEA_VECTORISED float round_filter(std::span<float> filter, const float* units, float limit) {
  float peak = 1e-30F;
#pragma omp simd reduction(max : peak)
  for (std::size_t i = 0; i < filter.size(); ++i) {
    filter[i] *= units[i];
    peak = std::abs(filter[i]) > peak ? std::abs(filter[i]) : peak;
  }
  for (float& weight : filter) weight = std::nearbyint(weight * (limit / peak));
  return peak / limit;
}

}  // namespace

bool extras_keep_units(const Graph& graph, const FusedStep& step) {
  return std::ranges::all_of(
      step.extras, [&](FusedStep::Extra extra) { return keeps_units(graph.nodes()[extra.node]); });
}

std::vector<NodeId> calibrated_maps(const Graph& graph) {
  std::vector<NodeId> maps = {Graph::kInput};
  for (const FusedStep& step : fuse(graph)) maps.push_back(step.result);
  return maps;
}

std::map<NodeId, Int8Map> int8_maps(const Graph& graph, const std::vector<FusedStep>& steps,
                                    const Peaks& peaks) {
  const Families families(graph, steps);
  const std::vector<bool> is_signed = signed_maps(graph, steps);
  std::map<NodeId, Int8Map> shared;
  for (const FusedStep& step : steps) {
    if (!families.is_stored(step.result)) continue;
    const std::vector<float>& own = peaks.at(step.result);
    Int8Map& family =
        shared.try_emplace(families.root(step.result), own, false, true).first->second;
    family.is_signed = family.is_signed || is_signed[step.result];
    for (std::size_t c = 0; c < own.size(); ++c)
      family.units[c] = std::max(family.units[c], own[c]);
  }

  std::map<NodeId, Int8Map> maps;
  for (const FusedStep& step : steps) {
    if (families.is_stored(step.result)) maps[step.result] = shared.at(families.root(step.result));
    if (graph.nodes()[step.head].op != Op::conv) continue;
    maps.try_emplace(step.inputs[0], peaks.at(step.inputs[0]), is_signed[step.inputs[0]]);
  }
  for (auto& [node, map] : maps) peaks_to_units(map);
  return maps;
}

std::vector<float> quantise(FoldedConv& conv, int groups, const Int8Map& in, const Int8Map* out,
                            float limit) {
  const std::size_t outputs = conv.bias.size();
  const std::size_t fan_in = conv.kernel.size() / outputs;
  std::vector<float> units;  // Of what each weight reads, group after group.
  for (const float unit : in.units)
    units.insert(units.end(), fan_in * groups / in.units.size(), unit);

  std::vector<float> scales(outputs);
  for (std::size_t c = 0; c < outputs; ++c) {
    const float unit = out == nullptr ? 1 : out->units[c];
    const std::span<float> filter = std::span(conv.kernel).subspan(c * fan_in, fan_in);
    scales[c] = round_filter(filter, &units[c * groups / outputs * fan_in], limit) / unit;
    conv.bias[c] /= unit;
  }
  return scales;
}

}  // namespace fovea
