#include "graph/graph_json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/fail.h"
#include "io/json.h"

namespace fovea {
namespace {

using namespace std::string_view_literals;
using nlohmann::json;

// In the order of the enumerators.
constexpr std::array kOps = {
    "input"sv,  "conv"sv,          "activation"sv, "max_pool"sv,  "add"sv,    "global_mean"sv,
    "gate"sv,   "resize_like"sv,   "dropout"sv,    "deconv"sv,    "unpool"sv, "concat"sv,
    "mean"sv,   "response_norm"sv, "maxout"sv,     "unflatten"sv, "crop"sv,   "shrink"sv,
    "tokens"sv, "cells"sv,         "layer_norm"sv, "attention"sv};
constexpr std::array kActivations = {"relu"sv, "hard_swish"sv, "hard_sigmoid"sv, "gelu"sv};

template <typename Enum, std::size_t Count>
Enum named(const std::array<std::string_view, Count>& names, const std::string& name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) {
    fail(ErrorCode::unsupported_format, "its graph uses \"", name, "\", which this fovea lacks");
  }
  return static_cast<Enum>(found - names.begin());
}

bool has_window(const Node& node) {
  return node.has_kernel() || node.op == Op::max_pool || node.op == Op::unpool;
}

bool has_rate(const Node& node) { return node.op == Op::dropout || node.op == Op::shrink; }

json node_to_json(const Node& node) {
  json out = {{"op", kOps.at(static_cast<std::size_t>(node.op))}};
  if (node.op != Op::input) out["inputs"] = node.inputs;
  if (node.op == Op::input || node.has_kernel()) out["channels"] = node.channels;
  if (has_window(node)) {
    out["kernel"] = node.window.kernel;
    out["stride"] = node.window.stride;
    out["padding"] = node.window.padding;
    if (node.window.dilation > 1) out["dilation"] = node.window.dilation;
    if (node.window.ceil) out["ceil"] = true;
  }
  if (node.has_weights()) out["name"] = node.name;
  if (node.op == Op::attention) out["heads"] = node.groups;
  if (node.has_kernel()) {
    out["groups"] = node.groups;
    out["bias"] = node.bias;
    if (!node.norm.empty()) out["norm"] = node.norm;
    if (!node.scale.empty()) out["scale"] = node.scale;
  }
  if (node.op == Op::activation) {
    out["function"] = kActivations.at(static_cast<std::size_t>(node.activation));
  }
  if (has_rate(node)) out["rate"] = node.rate;
  if (node.each_value) out["each_value"] = true;
  if (node.op == Op::crop) out["left"] = node.left;
  if (node.side > 0) out["side"] = node.side;
  return out;
}

Node node_from_json(const json& in) {
  Node node{.op = named<Op>(kOps, in.at("op"))};
  in.at("inputs").get_to(node.inputs);
  if (has_window(node)) {
    node.window = {in.at("kernel"), in.at("stride"), in.at("padding"), in.value("dilation", 1),
                   in.value("ceil", false)};
  }
  if (node.has_weights()) node.name = in.at("name");
  if (node.op == Op::attention) node.groups = in.at("heads");
  if (node.has_kernel()) {
    node.channels = in.at("channels");
    node.groups = in.at("groups");
    node.bias = in.at("bias");
    node.norm = in.value("norm", "");
    node.scale = in.value("scale", "");
  }
  if (node.op == Op::activation) {
    node.activation = named<Activation>(kActivations, in.at("function"));
  }
  if (has_rate(node)) node.rate = in.at("rate");
  node.each_value = in.value("each_value", false);
  node.left = in.value("left", 0);
  node.side = in.value("side", 0);
  return node;
}

}  // namespace

json parse_model_json(std::string_view text) {
  json whole = parse_json(text);
  for (std::vector<const json*> left = {&whole}; !left.empty();) {
    const json& value = *left.back();
    left.pop_back();
    if (value.is_number() && std::abs(value.get<double>()) > 1e9)
      fail(ErrorCode::corrupt, "its metadata has the number ", value, ", which is out of range");
    if (!value.is_structured()) continue;
    for (const json& part : value) left.push_back(&part);
  }
  return whole;
}

json graph_to_json(const Graph& graph) {
  json nodes = json::array();
  for (const Node& node : graph.nodes()) nodes.push_back(node_to_json(node));
  return nodes;
}

Graph graph_from_json(const json& nodes) {
  if (nodes.at(0).at("op") != "input") fail(ErrorCode::corrupt, "its graph has no input");
  Graph graph(nodes.at(0).at("channels").get<int>());
  for (std::size_t i = 1; i < nodes.size(); ++i) graph.append(node_from_json(nodes[i]));
  return graph;
}

}  // namespace fovea
