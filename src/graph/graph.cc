#include "graph/graph.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "graph/shape_inference.h"

namespace fovea {

Graph::Graph(int input_channels) : nodes_{Node{.channels = input_channels}} {
  nodes_.front().channels = infer_channels(nodes_.front(), {});
}

NodeId Graph::conv(const std::string& name, NodeId x, const ConvOptions& options) {
  const op::Conv conv{.window = {options.kernel, options.stride, options.padding, options.dilation},
                      .groups = options.groups,
                      .bias = options.bias,
                      .norm = options.norm,
                      .layer_scale = options.layer_scale};
  return append({conv, {x}, options.channels, name});
}

NodeId Graph::conv_transpose(const std::string& name, NodeId x, int channels, Window window,
                             bool bias) {
  return append(
      {op::Conv{.window = window, .transposed = true, .bias = bias}, {x}, channels, name});
}

NodeId Graph::apply(Op op, std::vector<NodeId> inputs, std::string name) {
  return append({.op = std::move(op), .inputs = std::move(inputs), .name = std::move(name)});
}

NodeId Graph::append(Node node) {
  const std::size_t id = nodes_.size();
  if (id >= limits::kGraphNodes)
    fail(ErrorCode::too_large, "its graph is over the limit of ", limits::kGraphNodes, " nodes");
  require_of_node(id, !node.is<op::Input>(), "is a second input");
  node.channels = infer_channels(node, nodes_);
  if (node.has_parameters()) {
    require_of_node(id, !node.name.empty(), "has no name");
    const auto namesake = std::ranges::find(nodes_, node.name, &Node::name);
    require_of_node(id, namesake == nodes_.end() || parameters(*namesake) == parameters(node),
                    "has the name of a node with other weights");
  }
  nodes_.push_back(std::move(node));
  return last();
}

NodeId Graph::name_output(const std::string& name, NodeId x) {
  require_of_node(x, x >= 0 && x <= last(), "does not exist");
  outputs_[name] = x;
  return x;
}

void Graph::keep_outputs(const std::vector<std::string>& names) {
  std::erase_if(outputs_,
                [&](const auto& output) { return !std::ranges::contains(names, output.first); });
}

std::map<std::string, NodeId> Graph::outputs() const {
  if (outputs_.empty()) return {{kLogits, last()}};
  return outputs_;
}

std::vector<Size> Graph::sizes(Size input) const {
  std::vector<Size> sizes;
  sizes.reserve(nodes_.size());
  for (const Node& node : nodes_) sizes.push_back(infer_size(node, sizes, input));
  return sizes;
}

std::vector<Parameter> Graph::parameters(const Node& node) const {
  using Role = Parameter::Role;
  const Shape per_channel = {node.channels};
  if (node.is<op::LayerNorm>()) {
    return {{node.name + ".weight", per_channel, Role::scale},
            {node.name + ".bias", per_channel, Role::bias}};
  }
  if (node.is<op::ToTokens>()) {
    const std::int64_t side = node.as<op::ToTokens>().embedded_side;
    return {{node.name + ".cls_token", {1, 1, node.channels}, Role::bias},
            {node.name + ".position_embeddings", {1, 1 + side * side, node.channels}, Role::bias}};
  }
  if (!node.is<op::Conv>()) return {};

  const auto& conv = node.as<op::Conv>();
  Shape shape = {node.channels, channels(node.inputs[0]) / conv.groups, conv.window.kernel,
                 conv.window.kernel};
  if (conv.transposed) std::swap(shape[0], shape[1]);
  std::vector<Parameter> own = {{node.name + ".weight", shape, Role::kernel}};
  if (conv.bias) own.push_back({node.name + ".bias", per_channel, Role::bias});
  if (!conv.layer_scale.empty()) own.push_back({conv.layer_scale, per_channel, Role::scale});
  if (conv.norm.empty()) return own;
  own.push_back({conv.norm + ".weight", per_channel, Role::scale});
  own.push_back({conv.norm + ".bias", per_channel, Role::bias});
  own.push_back({conv.norm + ".running_mean", per_channel, Role::mean});
  own.push_back({conv.norm + ".running_var", per_channel, Role::variance});
  return own;
}

std::vector<Parameter> Graph::parameters() const {
  std::vector<Parameter> all;
  std::set<std::string> seen;
  for (const Node& node : nodes_) {
    if (!node.has_parameters() || !seen.insert(node.name).second) continue;
    std::ranges::move(parameters(node), std::back_inserter(all));
  }
  return all;
}

std::int64_t Graph::learned_parameter_count() const {
  std::int64_t count = 0;
  for (const Parameter& parameter : parameters()) {
    if (parameter.learned()) count += element_count(parameter.shape);
  }
  return count;
}

}  // namespace fovea
