// Builds a Plan. plan_builder.cc gives each map its type and its buffer; lowering.cc turns each
// operator into calls.
#pragma once

#include <map>
#include <vector>

#include "backends/cpu/onednn/packed_graph.h"
#include "backends/cpu/onednn/plan.h"

namespace fovea::cpu {

Plan build_plan(PackedGraph& packed, Size input);

class PlanBuilder {
 public:
  using Buffer = Program::Buffer;
  using Type = dnnl::memory::data_type;

  PlanBuilder(PackedGraph& graph, Size input);
  Plan build() &&;

  Buffer allocate(Size size, int channels, Type type);
  Buffer allocate(NodeId node, Type type);
  // `from` itself if it has that type. Otherwise a copy, and `from` is released.
  Buffer convert(const Buffer& from, NodeId node, Type type);
  // A map as its convs read it. In int8, that may be a quantised copy, which they share.
  const Buffer& conv_input(NodeId map);
  [[nodiscard]] Type result_type(const FusedStep& step) const;

  PackedGraph& packed;
  const std::vector<Size> sizes;  // By node.
  std::vector<Buffer> maps;       // By node.
  Plan plan;

 private:
  void add_input();
  [[nodiscard]] bool holds_logits(const FusedStep& step) const;

  std::map<NodeId, Buffer> quantised_copies_;
};

// Adds the calls that compute the step into `builder.maps[step.result]`.
void lower(const FusedStep& step, PlanBuilder& builder);

}  // namespace fovea::cpu
