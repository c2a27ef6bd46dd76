#include "backends/cpu/fusion.h"

#include "graph/dataflow.h"

namespace fovea::cpu {

std::vector<NodeId> FusedStep::reads() const {
  std::vector<NodeId> maps = inputs;
  for (const PostOp& post_op : post_ops) {
    if (post_op.operand >= 0) maps.push_back(post_op.operand);
  }
  return maps;
}

std::vector<FusedStep> fuse(const Graph& graph) {
  const Dataflow dataflow(graph);
  std::vector<FusedStep> steps;
  std::vector<bool> is_fused(graph.nodes().size());
  for (NodeId id = 1; id <= graph.last(); ++id) {
    if (is_fused[id] || !dataflow.is_live(id)) continue;
    FusedStep step{.head = id, .inputs = dataflow.sources(id), .post_ops = {}, .result = id};
    for (const NodeId next : dataflow.epilogue(id)) {
      std::vector<NodeId> others = dataflow.sources(next);
      std::erase(others, step.result);
      step.post_ops.push_back({next, others.empty() ? -1 : others.front()});
      step.result = next;
      is_fused[next] = true;
    }
    steps.push_back(step);
  }
  return steps;
}

}  // namespace fovea::cpu
