#include "graph/fusion.h"

#include <cmath>
#include <cstddef>
#include <span>

namespace fovea {
namespace {

// For each node, the maps whose values it reads, looking through dropout.
std::vector<std::vector<NodeId>> sources_of(const Graph& graph) {
  std::vector<std::vector<NodeId>> sources;
  for (const Node& node : graph.nodes()) {
    std::vector<NodeId> inputs = node.inputs;
    if (node.op == Op::resize_like) inputs.pop_back();  // Only its size is read.
    for (NodeId& input : inputs) {
      if (graph.nodes()[input].op == Op::dropout) input = sources[input][0];
    }
    sources.push_back(inputs);
  }
  return sources;
}

// No source is a dropout. One at the very end stays, as a copy, so that a step gives the output.
std::vector<bool> needed_nodes(const std::vector<std::vector<NodeId>>& sources) {
  std::vector<bool> needed(sources.size());
  needed.back() = true;
  for (std::size_t id = sources.size() - 1; id > 0; --id) {
    for (const NodeId source : sources[id]) needed[source] = needed[source] || needed[id];
  }
  return needed;
}

}  // namespace

std::vector<FusedStep> fuse(const Graph& graph) {
  const std::vector<Node>& nodes = graph.nodes();
  const std::vector<std::vector<NodeId>> sources = sources_of(graph);
  const std::vector<bool> needed = needed_nodes(sources);

  std::vector<std::vector<NodeId>> readers(nodes.size());
  for (NodeId id = 1; id <= graph.output(); ++id) {
    if (!needed[id]) continue;
    for (const NodeId source : sources[id]) readers[source].push_back(id);
  }

  std::vector<FusedStep> steps;
  std::vector<bool> taken(nodes.size());
  for (NodeId id = 1; id <= graph.output(); ++id) {
    if (taken[id] || !needed[id]) continue;
    FusedStep step{.head = id, .inputs = sources[id], .extras = {}, .result = id};
    while (nodes[id].has_weights() && readers[step.result].size() == 1) {
      const NodeId next = readers[step.result][0];
      NodeId operand = -1;
      if (nodes[next].op == Op::add && nodes[id].op == Op::conv) {
        operand = sources[next][sources[next][0] == step.result ? 1 : 0];
        if (operand > id) break;  // It has not been computed yet.
      } else if (nodes[next].op != Op::activation) {
        break;
      }
      step.extras.push_back({next, operand});
      step.result = next;
      taken[next] = true;
    }
    steps.push_back(step);
  }
  return steps;
}

// (conv(x) + b - mean) * s + shift, with s = scale / sqrt(variance + epsilon), is a conv with its
// kernel times s and the bias (b - mean) * s + shift.
FoldedConv fold(const Node& conv, const Weights& weights) {
  FoldedConv folded{weights.at(conv.name + ".weight").values, std::vector<float>(conv.channels)};
  if (conv.bias) folded.bias = weights.at(conv.name + ".bias").values;
  if (conv.norm.empty()) return folded;

  const std::vector<float>& scale = weights.at(conv.norm + ".weight").values;
  const std::vector<float>& shift = weights.at(conv.norm + ".bias").values;
  const std::vector<float>& mean = weights.at(conv.norm + ".running_mean").values;
  const std::vector<float>& variance = weights.at(conv.norm + ".running_var").values;
  const std::size_t fan_in = folded.kernel.size() / folded.bias.size();
  for (std::size_t c = 0; c < folded.bias.size(); ++c) {
    const float s = scale[c] / std::sqrt(variance[c] + kBatchNormEpsilon);
    for (float& weight : std::span(folded.kernel).subspan(c * fan_in, fan_in)) weight *= s;
    folded.bias[c] = (folded.bias[c] - mean[c]) * s + shift[c];
  }
  return folded;
}

}  // namespace fovea
