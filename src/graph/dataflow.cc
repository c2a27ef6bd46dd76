#include "graph/dataflow.h"

#include <ranges>

#include "base/fail.h"

namespace fovea {

Dataflow::Dataflow(const Graph& graph)
    : graph_(graph), readers_(graph.nodes().size()), is_output_(graph.nodes().size()) {
  for (const Node& node : graph.nodes()) {
    std::vector<NodeId> inputs = node.inputs;
    if (node.is<op::ResizeLike, op::FromTokens>()) inputs.pop_back();
    for (NodeId& input : inputs) {
      if (graph.nodes()[input].is<op::Dropout>()) input = sources_[input].front();
    }
    sources_.push_back(inputs);
  }
  for (const NodeId output : std::views::values(graph.outputs())) is_output_[output] = true;
  is_live_ = is_output_;
  for (NodeId id = graph.last(); id > 0; --id) {
    if (!is_live_[id]) continue;
    for (const NodeId source : sources_[id]) {
      is_live_[source] = true;
      readers_[source].push_back(id);
    }
  }
}

std::vector<NodeId> Dataflow::epilogue(NodeId x) const {
  const std::vector<Node>& nodes = graph_.nodes();
  std::vector<NodeId> chain;
  if (!nodes[x].is<op::Conv>()) return chain;
  for (NodeId end = x; readers_[end].size() == 1 && !is_output_[end]; end = chain.back()) {
    const NodeId next = readers_[end].front();
    const NodeId residual =
        sources_[next].front() == end ? sources_[next].back() : sources_[next].front();
    // The residual must have been computed by the time that the conv runs.
    const bool is_residual_add =
        nodes[next].is<op::Add>() && !nodes[x].as<op::Conv>().transposed && residual <= x;
    if (!is_residual_add && !nodes[next].is<op::Activate>()) break;
    chain.push_back(next);
  }
  return chain;
}

NodeId find_layer_output(const Graph& graph, const std::string& layer) {
  const Dataflow dataflow(graph);
  for (NodeId id = 1; id <= graph.last(); ++id) {
    if (layer.empty() || graph.nodes()[id].name != layer || !dataflow.is_live(id)) continue;
    const std::vector<NodeId> epilogue = dataflow.epilogue(id);
    return epilogue.empty() ? id : epilogue.back();
  }
  fail(ErrorCode::invalid_argument, "there is no layer \"", layer, '"');
}

}  // namespace fovea
