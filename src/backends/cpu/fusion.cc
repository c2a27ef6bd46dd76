#include "backends/cpu/fusion.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>

#include "base/fail.h"

namespace fovea {
namespace {

// For each node, the maps whose values it reads, looking through dropout.
std::vector<std::vector<NodeId>> sources_of(const Graph& graph) {
  std::vector<std::vector<NodeId>> sources;
  for (const Node& node : graph.nodes()) {
    std::vector<NodeId> inputs = node.inputs;
    // Of the second input of these, only the size is read.
    if (node.op == Op::resize_like || node.op == Op::cells) inputs.pop_back();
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

// PyTorch's bicubic, which vision transformers learned with: a = -0.75, edges repeated, and no
// antialiasing.
std::array<std::pair<int, float>, 4> cubic_taps(int output, int outputs, int inputs) {
  const double place = (output + 0.5) * inputs / outputs - 0.5;
  std::array<std::pair<int, float>, 4> taps;
  for (int input = static_cast<int>(std::floor(place)) - 1; auto& tap : taps) {
    const double d = std::abs(input - place);
    const double weight =
        d <= 1 ? (1.25 * d - 2.25) * d * d + 1 : -0.75 * (d - 1) * (d - 2) * (d - 2);
    tap = {std::clamp(input++, 0, inputs - 1), static_cast<float>(weight)};
  }
  return taps;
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
    while (nodes[id].has_kernel() && readers[step.result].size() == 1) {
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

NodeId layer_result(const Graph& graph, const std::string& layer) {
  for (const FusedStep& step : fuse(graph)) {
    if (!layer.empty() && graph.nodes()[step.head].name == layer) return step.result;
  }
  fail(ErrorCode::invalid_argument, "there is no layer \"", layer, '"');
}

std::vector<NodeId> reads(const FusedStep& step) {
  std::vector<NodeId> maps = step.inputs;
  for (const FusedStep::Extra& extra : step.extras) {
    if (extra.operand >= 0) maps.push_back(extra.operand);
  }
  return maps;
}

// (conv(x) + b - mean) * s + shift, with s = scale / sqrt(variance + epsilon), is a conv with its
// kernel times s and the bias (b - mean) * s + shift.
FoldedConv fold(const Node& conv, const Weights& weights) {
  FoldedConv folded{weights.at(conv.name + ".weight").values, std::vector<float>(conv.channels)};
  if (conv.bias) folded.bias = weights.at(conv.name + ".bias").values;
  const std::size_t fan_in = folded.kernel.size() / folded.bias.size();
  const auto multiply = [&](std::size_t c, float s) {
    for (float& weight : std::span(folded.kernel).subspan(c * fan_in, fan_in)) weight *= s;
    folded.bias[c] *= s;
  };
  if (!conv.norm.empty()) {
    const std::vector<float>& scale = weights.at(conv.norm + ".weight").values;
    const std::vector<float>& shift = weights.at(conv.norm + ".bias").values;
    const std::vector<float>& mean = weights.at(conv.norm + ".running_mean").values;
    const std::vector<float>& variance = weights.at(conv.norm + ".running_var").values;
    for (std::size_t c = 0; c < folded.bias.size(); ++c) {
      folded.bias[c] -= mean[c];
      multiply(c, scale[c] / std::sqrt(variance[c] + kBatchNormEpsilon));
      folded.bias[c] += shift[c];
    }
  }
  if (!conv.scale.empty()) {
    for (std::size_t c = 0; const float s : weights.at(conv.scale).values) multiply(c++, s);
  }
  return folded;
}

Tensor token_embeddings(const Node& tokens, const Weights& weights, Size grid) {
  const auto channels = static_cast<std::size_t>(tokens.channels);
  const std::vector<float>& stored = weights.at(tokens.name + ".position_embeddings").values;
  Tensor out{{static_cast<std::int64_t>(1 + grid.area()), tokens.channels},
             weights.at(tokens.name + ".cls_token").values};
  out.values.resize(element_count(out.shape));
  const auto add = [&](std::size_t token, std::size_t place, float weight) {
    for (std::size_t c = 0; c < channels; ++c) {
      out.values[token * channels + c] += weight * stored[place * channels + c];
    }
  };
  add(0, 0, 1);
  for (int y = 0, token = 1; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x, ++token) {
      for (const auto& [row, down] : cubic_taps(y, grid.height, tokens.side)) {
        for (const auto& [column, across] : cubic_taps(x, grid.width, tokens.side)) {
          add(token, 1 + row * tokens.side + column, down * across);
        }
      }
    }
  }
  return out;
}

}  // namespace fovea
