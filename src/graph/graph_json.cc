#include "graph/graph_json.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "base/fail.h"
#include "base/overloaded.h"
#include "io/json.h"

namespace fovea {
namespace {

using namespace std::string_view_literals;
using nlohmann::json;

// In the order of the enumerators.
constexpr std::array kActivations = {"relu"sv, "hard_swish"sv, "hard_sigmoid"sv, "gelu"sv};

[[noreturn]] void fail_as_unknown(const std::string& name) {
  fail(ErrorCode::unsupported_format, "its graph uses \"", name, "\", which this fovea lacks");
}

// The operators that have no attributes, by their names in a file.
const std::map<std::string, Op>& plain_ops() {
  static const std::map<std::string, Op> ops = {{"input", op::Input{}},
                                                {"add", op::Add{}},
                                                {"global_mean", op::GlobalAveragePool{}},
                                                {"gate", op::Gate{}},
                                                {"resize_like", op::ResizeLike{}},
                                                {"concat", op::Concat{}},
                                                {"mean", op::Mean{}},
                                                {"response_norm", op::LocalResponseNorm{}},
                                                {"maxout", op::Maxout{}},
                                                {"cells", op::FromTokens{}},
                                                {"layer_norm", op::LayerNorm{}}};
  return ops;
}

json with_window(const char* name, Window window) {
  json out = {{"op", name},
              {"kernel", window.kernel},
              {"stride", window.stride},
              {"padding", window.padding}};
  if (window.dilation > 1) out["dilation"] = window.dilation;
  if (window.ceil) out["ceil"] = true;
  return out;
}

json op_to_json(const Op& op) {
  return std::visit(
      Overloaded{[](const op::Conv& conv) {
                   json out = with_window(conv.transposed ? "deconv" : "conv", conv.window);
                   out.update({{"groups", conv.groups}, {"bias", conv.bias}});
                   if (!conv.norm.empty()) out["norm"] = conv.norm;
                   if (!conv.layer_scale.empty()) out["scale"] = conv.layer_scale;
                   return out;
                 },
                 [](const op::Activate& activate) {
                   return json{
                       {"op", "activation"},
                       {"function", kActivations.at(static_cast<std::size_t>(activate.function))}};
                 },
                 [](const op::MaxPool& pool) { return with_window("max_pool", pool.window); },
                 [](const op::MaxUnpool& unpool) {
                   return with_window("unpool", {unpool.kernel, unpool.kernel});
                 },
                 [](const op::Downsample& downsample) {
                   return json{{"op", "shrink"}, {"rate", downsample.scale}};
                 },
                 [](const op::Dropout& dropout) {
                   json out = {{"op", "dropout"}, {"rate", dropout.rate}};
                   if (dropout.elementwise) out["each_value"] = true;
                   return out;
                 },
                 [](const op::DepthToSpace& shuffle) {
                   return json{{"op", "unflatten"}, {"side", shuffle.block}};
                 },
                 [](const op::Crop& crop) {
                   return json{{"op", "crop"}, {"left", crop.left}, {"side", crop.side}};
                 },
                 [](const op::ToTokens& tokens) {
                   return json{{"op", "tokens"}, {"side", tokens.embedded_side}};
                 },
                 [](const op::Attention& attention) {
                   return json{{"op", "attention"}, {"heads", attention.heads}};
                 },
                 [&](const auto& /*plain*/) -> json {
                   for (const auto& [name, plain] : plain_ops()) {
                     if (plain.index() == op.index()) return {{"op", name}};
                   }
                   fail(ErrorCode::internal,
                        "an output stage is stored by its settings, and not as a graph");
                 }},
      op);
}

Window read_window(const json& in) {
  return {in.at("kernel"), in.at("stride"), in.at("padding"), in.value("dilation", 1),
          in.value("ceil", false)};
}

Activation read_activation(const std::string& name) {
  const auto index = std::ranges::find(kActivations, name) - kActivations.begin();
  if (index == std::ssize(kActivations)) fail_as_unknown(name);
  return static_cast<Activation>(index);
}

Op op_from_json(const json& in) {
  const std::string name = in.at("op");
  if (name == "conv" || name == "deconv") {
    return op::Conv{read_window(in), in.at("groups"),      name == "deconv",
                    in.at("bias"),   in.value("norm", ""), in.value("scale", "")};
  }
  if (name == "activation") return op::Activate{read_activation(in.at("function"))};
  if (name == "max_pool") return op::MaxPool{read_window(in)};
  if (name == "unpool") return op::MaxUnpool{in.at("kernel")};
  if (name == "shrink") return op::Downsample{in.at("rate")};
  if (name == "dropout") return op::Dropout{in.at("rate"), in.value("each_value", false)};
  if (name == "unflatten") return op::DepthToSpace{in.at("side")};
  if (name == "crop") return op::Crop{in.value("left", 0), in.at("side")};
  if (name == "tokens") return op::ToTokens{in.at("side")};
  if (name == "attention") return op::Attention{in.at("heads")};
  if (!plain_ops().contains(name)) fail_as_unknown(name);
  return plain_ops().at(name);
}

json node_to_json(const Node& node) {
  json out = op_to_json(node.op);
  if (!node.is<op::Input>()) out["inputs"] = node.inputs;
  if (node.is<op::Input, op::Conv>()) out["channels"] = node.channels;
  if (node.has_parameters()) out["name"] = node.name;
  return out;
}

Node node_from_json(const json& in) {
  Node node{.op = op_from_json(in)};
  in.at("inputs").get_to(node.inputs);
  if (node.is<op::Conv>()) node.channels = in.at("channels");
  if (node.has_parameters()) node.name = in.at("name");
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
