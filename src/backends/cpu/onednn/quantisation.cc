#include "backends/cpu/onednn/quantisation.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <ranges>
#include <span>

#include "backends/cpu/onednn/kernels.h"

namespace fovea::cpu {
namespace {

bool is_activation(const Node& node, Activation function) {
  return node.is<op::Activate>() && node.as<op::Activate>().function == function;
}

// True if scaling a channel of every input scales that channel of the result alike.
bool commutes_with_scaling(const Node& node) {
  return is_activation(node, Activation::relu) || node.is<op::Add, op::ResizeLike, op::MaxPool>();
}

// Maps that are added, pooled or resized into each other must share their scales. They form a
// group, which is stored in int8 only if every step at its edges can requantise. This is a
// union-find over the nodes.
class ScaleGroups {
 public:
  ScaleGroups(const Graph& graph, const std::vector<FusedStep>& steps,
              const Calibration& calibration)
      : parent_(graph.nodes().size()), needs_floats_(parent_.size()) {
    std::ranges::iota(parent_, 0);
    needs_floats_[Graph::kInput] = true;
    for (const NodeId output : std::views::values(graph.outputs())) needs_floats_[output] = true;
    for (const FusedStep& step : steps) add(graph, step, calibration);
  }

  [[nodiscard]] NodeId root(NodeId map) const {
    while (parent_[map] != map) map = parent_[map];
    return map;
  }
  [[nodiscard]] bool is_stored(NodeId map) const { return !needs_floats_[root(map)]; }

 private:
  void add(const Graph& graph, const FusedStep& step, const Calibration& calibration) {
    const Node& head = graph.nodes()[step.head];
    const std::vector<NodeId> maps = step.reads();
    const bool is_float_conv = head.is<op::Conv>() && !calibration.contains(maps[0]);
    if (is_float_conv || !calibration.contains(step.result)) keep_in_floats(step.result);
    if (head.is<op::Gate>()) {
      keep_in_floats(maps[1]);
      return;
    }
    const bool can_give_int8 = head.is<op::Conv>()
                                   ? maps.size() == 1 || post_ops_commute_with_scaling(graph, step)
                                   : commutes_with_scaling(head);
    if (!can_give_int8) keep_in_floats(step.result);
    const bool requantises_input = head.is<op::Conv, op::GlobalAveragePool>();
    for (const NodeId map : std::span(maps).subspan(requantises_input ? 1 : 0))
      join(map, step.result);
  }

  void keep_in_floats(NodeId map) { needs_floats_[root(map)] = true; }

  void join(NodeId a, NodeId b) {
    const NodeId kept = root(a);
    const NodeId other = root(b);
    needs_floats_[kept] = needs_floats_[kept] || needs_floats_[other];
    parent_[other] = kept;
  }

  std::vector<NodeId> parent_;
  std::vector<bool> needs_floats_;
};

std::vector<bool> find_signed_maps(const Graph& graph, const std::vector<FusedStep>& steps) {
  std::vector<bool> is_signed(graph.nodes().size(), true);
  for (const FusedStep& step : steps) {
    const Node& head = graph.nodes()[step.head];
    const Node& last = graph.nodes()[step.result];
    if (is_activation(last, Activation::relu) || is_activation(last, Activation::hard_sigmoid)) {
      is_signed[step.result] = false;
    } else if (commutes_with_scaling(head) || head.is<op::Gate, op::GlobalAveragePool>()) {
      is_signed[step.result] =
          std::ranges::any_of(step.inputs, [&](NodeId map) { return is_signed[map]; });
    }
  }
  return is_signed;
}

void abs_max_to_scales(QuantisedMap& map) {
  map.scales = widen_ranges(map.scales);
  for (float& scale : map.scales) scale /= map.is_signed ? 127.0F : 255.0F;
}

}  // namespace

bool post_ops_commute_with_scaling(const Graph& graph, const FusedStep& step) {
  return std::ranges::all_of(step.post_ops, [&](FusedStep::PostOp post_op) {
    return commutes_with_scaling(graph.nodes()[post_op.node]);
  });
}

std::map<NodeId, QuantisedMap> quantise_maps(const Graph& graph,
                                             const std::vector<FusedStep>& steps,
                                             const Calibration& calibration) {
  const ScaleGroups groups(graph, steps, calibration);
  const std::vector<bool> is_signed = find_signed_maps(graph, steps);
  // Until the end, `scales` holds absolute maxima.
  std::map<NodeId, QuantisedMap> by_root;
  for (const FusedStep& step : steps) {
    if (!groups.is_stored(step.result)) continue;
    const std::vector<float>& abs_max = calibration.at(step.result).abs_max;
    const QuantisedMap first{.scales = abs_max, .is_signed = false, .is_stored = true};
    QuantisedMap& group = by_root.try_emplace(groups.root(step.result), first).first->second;
    group.is_signed = group.is_signed || is_signed[step.result];
    for (std::size_t c = 0; c < abs_max.size(); ++c)
      group.scales[c] = std::max(group.scales[c], abs_max[c]);
  }

  std::map<NodeId, QuantisedMap> maps;
  for (const FusedStep& step : steps) {
    if (groups.is_stored(step.result)) maps[step.result] = by_root.at(groups.root(step.result));
    const NodeId input = step.inputs[0];
    if (graph.nodes()[step.head].is<op::Conv>() && calibration.contains(input))
      maps.try_emplace(input, calibration.at(input).abs_max, is_signed[input]);
  }
  for (auto& [node, map] : maps) abs_max_to_scales(map);
  return maps;
}

// With bias correction (Nagel et al. 2019), which removes most of the weights' error.
std::vector<float> quantise_conv(FoldedConv& conv, int groups, const QuantisedMap& in,
                                 const std::vector<float>& input_means, const QuantisedMap* out,
                                 float limit) {
  const std::size_t outputs = conv.bias.size();
  const std::size_t fan_in = conv.kernel.size() / outputs;
  const std::size_t taps = fan_in * groups / in.scales.size();
  // Of what each weight reads, group after group.
  std::vector<float> input_scales;
  std::vector<float> quantised_means;
  for (std::size_t c = 0; c < in.scales.size(); ++c) {
    input_scales.insert(input_scales.end(), taps, in.scales[c]);
    quantised_means.insert(quantised_means.end(), taps, input_means[c] / in.scales[c]);
  }

  std::vector<float> multipliers(outputs);
  for (std::size_t c = 0; c < outputs; ++c) {
    const float output_scale = out == nullptr ? 1 : out->scales[c % out->scales.size()];
    const std::size_t first = c * groups / outputs * fan_in;
    const auto [scale, mean_error] =
        quantise_filter(std::span(conv.kernel).subspan(c * fan_in, fan_in), &input_scales[first],
                        &quantised_means[first], limit);
    multipliers[c] = scale / output_scale;
    conv.bias[c] = (conv.bias[c] - mean_error) / output_scale;
  }
  return multipliers;
}

}  // namespace fovea::cpu
