#include "backends/cpu/onednn/plan_builder.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace fovea::cpu {
namespace {

PlanBuilder::Type data_type(const QuantisedMap& map) {
  return map.is_signed ? PlanBuilder::Type::s8 : PlanBuilder::Type::u8;
}

}  // namespace

Plan build_plan(PackedGraph& packed, Size input) { return PlanBuilder(packed, input).build(); }

PlanBuilder::PlanBuilder(PackedGraph& graph, Size input)
    : packed(graph),
      sizes(graph.graph().sizes(input)),
      maps(sizes.size()),
      plan{Program(graph.engine())} {}

Plan PlanBuilder::build() && {
  const std::map<std::string, NodeId> outputs = packed.graph().outputs();
  std::vector<int> readers(maps.size());
  for (const NodeId output : std::views::values(outputs)) ++readers[output];
  for (const FusedStep& step : packed.steps()) {
    for (const NodeId map : step.reads()) ++readers[map];
  }

  add_input();
  for (const FusedStep& step : packed.steps()) {
    maps[step.result] = allocate(step.result, result_type(step));
    lower(step, *this);
    for (const NodeId map : step.reads()) {
      if (--readers[map] > 0) continue;
      plan.program.release(maps[map]);
      if (quantised_copies_.contains(map)) plan.program.release(quantised_copies_[map]);
    }
  }
  for (const auto& [name, node] : outputs) {
    maps[node] = convert(maps[node], node, Type::f32);
    plan.outputs[name] = maps[node];
  }
  return std::move(plan);
}

// It comes in fp32, and stays so if only int8 convs read it, since they quantise it anyway.
void PlanBuilder::add_input() {
  const auto needs_floats = [&](const FusedStep& step) {
    const std::vector<NodeId> read = step.reads();
    const bool quantises = packed.quantised(Graph::kInput) != nullptr &&
                           packed.graph().nodes()[step.head].is<op::Conv>();
    return std::ranges::contains(std::span(read).subspan(quantises ? 1 : 0), Graph::kInput);
  };
  plan.input = allocate(Graph::kInput, Type::f32);
  const Type type =
      std::ranges::any_of(packed.steps(), needs_floats) ? packed.float_type() : Type::f32;
  maps[Graph::kInput] = convert(plan.input, Graph::kInput, type);
}

PlanBuilder::Buffer PlanBuilder::allocate(Size size, int channels, Type type) {
  return plan.program.allocate(
      {{1, channels, size.height, size.width}, type, dnnl::memory::format_tag::nhwc});
}

PlanBuilder::Buffer PlanBuilder::allocate(NodeId node, Type type) {
  return allocate(sizes[node], packed.graph().channels(node), type);
}

PlanBuilder::Buffer PlanBuilder::convert(const Buffer& from, NodeId node, Type type) {
  if (from.layout.get_data_type() == type) return from;
  Buffer to = allocate(node, type);
  plan.program.add_copy(from, to);
  plan.program.release(from);
  return to;
}

const PlanBuilder::Buffer& PlanBuilder::conv_input(NodeId map) {
  const QuantisedMap* quantised = packed.quantised(map);
  if (quantised == nullptr || quantised->is_stored) return maps[map];
  if (quantised_copies_.contains(map)) return quantised_copies_[map];
  const Buffer& copy = quantised_copies_[map] = allocate(map, data_type(*quantised));
  dnnl::primitive_attr scaled = Program::attributes();
  scaled.set_scales_mask(DNNL_ARG_DST, 1U << 1U);  // One for each channel.
  const dnnl::engine& engine = packed.engine();
  plan.program.add_call(
      dnnl::reorder::primitive_desc(engine, maps[map].layout, engine, copy.layout, scaled),
      {{DNNL_ARG_SRC, maps[map]}, {DNNL_ARG_DST, copy}},
      {{DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST, plan.program.constant(quantised->scales)}});
  return copy;
}

// Logits are not rounded to bf16: its 8 bits would show as terraces in a density.
bool PlanBuilder::holds_logits(const FusedStep& step) const {
  const std::vector<Node>& nodes = packed.graph().nodes();
  const Node& head = nodes[step.head];
  const auto takes_fp32 = [&](const FusedStep& reader) {
    return nodes[reader.head].is<op::Mean, op::Postprocess>() ||
           !std::ranges::contains(reader.reads(), step.result);
  };
  const bool gives_fp32 =
      head.is<op::Conv>() ? !head.as<op::Conv>().transposed : head.is<op::Mean, op::Postprocess>();
  return gives_fp32 && std::ranges::all_of(packed.steps(), takes_fp32);
}

PlanBuilder::Type PlanBuilder::result_type(const FusedStep& step) const {
  if (const QuantisedMap* stored = packed.stored_in_int8(step.result)) return data_type(*stored);
  return holds_logits(step) ? Type::f32 : packed.float_type();
}

}  // namespace fovea::cpu
