#include "backends/cpu/layer_plan.h"

#include <algorithm>
#include <span>

namespace fovea::cpu {
namespace {

using Kind = PackedLayer::Kind;

std::optional<Curve> to_curve(Activation function) {
  switch (function) {
    case Activation::relu:
      return Curve::relu;
    case Activation::hard_swish:
      return Curve::hard_swish;
    case Activation::hard_sigmoid:
      return Curve::unit_clamp;
    case Activation::gelu:
      break;
  }
  return std::nullopt;
}

std::optional<PackedLayer> plan_conv(const Graph& graph, const FusedStep& step, PackedLayer layer) {
  const Node& node = graph.nodes()[step.head];
  const auto& conv = node.as<op::Conv>();
  const auto [kernel, stride, padding, dilation, ceil] = conv.window;
  if (conv.transposed || dilation != 1 || kernel != 2 * padding + 1 || kernel > 7) return {};
  if (conv.groups > 1) {
    const bool is_depthwise =
        conv.groups == node.channels && conv.groups == graph.channels(layer.input);
    if (!is_depthwise || (kernel != 3 && kernel != 5) || stride > 2) return {};
    layer.kind = Kind::depthwise;
  } else if (stride > kernel && layer.input != Graph::kInput) {
    return {};
  }
  layer.kernel = kernel;
  layer.stride = stride;

  std::span<const FusedStep::PostOp> rest = step.post_ops;
  if (!rest.empty() && rest[0].operand >= 0) {
    layer.other = rest[0].operand;
    rest = rest.subspan(1);
  }
  if (rest.empty()) return layer;
  if (rest.size() > 1 || rest[0].operand >= 0) return {};
  const std::optional<Curve> curve =
      to_curve(graph.nodes()[rest[0].node].as<op::Activate>().function);
  if (!curve) return {};
  layer.curve = *curve;
  return layer;
}

std::optional<PackedLayer> plan_layer(const Graph& graph, const FusedStep& step) {
  const Node& node = graph.nodes()[step.head];
  PackedLayer layer{.input = step.inputs[0], .output = step.result};
  if (node.is<op::Conv>()) return plan_conv(graph, step, layer);
  if (node.is<op::GlobalAveragePool>()) {
    layer.kind = Kind::pool;
  } else if (node.is<op::Gate>()) {
    layer.kind = Kind::gate;
    layer.other = step.inputs[1];
  } else if (node.is<op::ResizeLike>()) {
    layer.kind = Kind::resize;
    layer.other = node.inputs[1];
    while (graph.nodes()[layer.other].is<op::Dropout>())
      layer.other = graph.nodes()[layer.other].inputs[0];
  } else {
    return {};
  }
  return layer;
}

// A depthwise conv reads floats. If a dense conv reads the same map, which in floats would take it
// eight times as long, the depthwise one gets a copy.
void add_dequantised_copies(const Calibration& calibration, LayerPlan& plan) {
  for (std::size_t i = 0; i < plan.layers.size(); ++i) {
    const int map = plan.layers[i].input;
    const auto convolves = [map](const PackedLayer& layer) {
      return layer.kind == Kind::conv && layer.input == map;
    };
    const auto resizes = [map](const PackedLayer& layer) {
      return layer.kind == Kind::resize && (layer.input == map || layer.output == map);
    };
    if (plan.layers[i].kind != Kind::depthwise || !calibration.contains(map) ||
        std::ranges::none_of(plan.layers, convolves) || std::ranges::any_of(plan.layers, resizes)) {
      continue;
    }
    const auto copy = static_cast<int>(plan.maps.size());
    plan.maps.push_back({.channels = plan.maps[map].channels});
    plan.layers[i].input = copy;
    const auto place = static_cast<std::ptrdiff_t>(i++);
    plan.layers.insert(plan.layers.begin() + place,
                       {.kind = Kind::dequantise, .input = map, .output = copy});
    plan.steps.insert(plan.steps.begin() + place,
                      {.head = Graph::kInput, .inputs = {map}, .post_ops = {}, .result = copy});
  }
}

// A map is in bytes if it is calibrated, unless a layer needs floats. False if another needs bytes.
bool choose_types(const Calibration& calibration, NodeId output, LayerPlan& plan) {
  std::vector<PackedMap>& maps = plan.maps;
  for (const auto& [node, statistics] : calibration) maps[node].is_float = 0;
  maps[output].is_float = 1;
  for (const PackedLayer& layer : plan.layers) {
    if (layer.kind == Kind::depthwise || layer.kind == Kind::resize) maps[layer.input].is_float = 1;
    if (layer.kind == Kind::resize || layer.curve == Curve::unit_clamp)
      maps[layer.output].is_float = 1;
    if (layer.kind == Kind::gate) maps[layer.other].is_float = 1;
  }
  maps[Graph::kInput].is_float = 0;
  return std::ranges::none_of(plan.layers, [&](const PackedLayer& layer) {
    const bool needs_bytes = layer.kind == Kind::pool || layer.kind == Kind::gate;
    return (needs_bytes && (maps[layer.input].is_float + maps[layer.output].is_float) > 0) ||
           (layer.kind == Kind::dequantise && maps[layer.input].is_float != 0) ||
           (layer.input == Graph::kInput && layer.kind != Kind::conv) ||
           (layer.other == Graph::kInput && layer.kind != Kind::resize);
  });
}

// A depthwise conv takes in the conv before it. If it is narrow, it takes in the one after it too.
void fuse_blocks(NodeId output, LayerPlan& plan) {
  std::vector<int> readers(plan.maps.size());
  ++readers[output];
  for (const FusedStep& step : plan.steps) {
    for (const NodeId map : step.reads()) ++readers[map];
  }
  const std::vector<PackedLayer>& layers = plan.layers;
  for (std::size_t i = 1; i + 1 < layers.size(); ++i) {
    const PackedLayer& expand = layers[i - 1];
    const PackedLayer& depthwise = layers[i];
    const PackedLayer& project = layers[i + 1];
    if (depthwise.kind != Kind::depthwise || expand.kind != Kind::conv ||
        expand.output != depthwise.input || plan.maps[expand.input].is_stored == 0) {
      continue;
    }
    const bool takes_project = project.kind == Kind::conv && project.kernel == 1 &&
                               project.input == depthwise.output && readers[project.input] == 1 &&
                               plan.maps[project.input].panels() <= kPanelsAtOnce;
    const bool is_residual =
        takes_project && project.other == expand.output && depthwise.stride == 1;
    if (readers[expand.output] != (is_residual ? 2 : 1)) continue;
    plan.maps[expand.output].is_stored = 0;
    if (takes_project) plan.maps[depthwise.output].is_stored = 0;
  }
}

}  // namespace

std::optional<LayerPlan> plan_layers(const Graph& graph, const Calibration& calibration) {
  if (calibration.empty() || graph.outputs().size() != 1) return {};
  LayerPlan plan{.steps = fuse(graph), .layers = {}, .maps = {}};
  for (const Node& node : graph.nodes()) plan.maps.push_back({.channels = node.channels});
  std::vector<bool> has_size(plan.maps.size());
  has_size[Graph::kInput] = true;
  for (const FusedStep& step : plan.steps) {
    const std::optional<PackedLayer> layer = plan_layer(graph, step);
    if (!layer || (layer->other >= 0 && !has_size[layer->other])) return {};
    has_size[layer->output] = true;
    plan.layers.push_back(*layer);
  }
  add_dequantised_copies(calibration, plan);
  if (!std::ranges::contains(plan.layers, Kind::depthwise, &PackedLayer::kind) ||
      !choose_types(calibration, graph.output(), plan)) {
    return {};
  }
  fuse_blocks(graph.output(), plan);
  return plan;
}

}  // namespace fovea::cpu
