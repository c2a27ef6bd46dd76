// A network without its weights: operators in topological order, and named outputs. Every backend
// runs, trains or exports this one description.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "fovea/raster.h"
#include "graph/ops.h"
#include "imgproc/tensor.h"

namespace fovea {

// A node's index in its graph, which also stands for the feature map that the node computes.
using NodeId = int;

struct Node {
  Op op = op::Input{};
  std::vector<NodeId> inputs = {};
  int channels = 0;  // Of the result.
  // What the names of its weights start with. Nodes of one name share them.
  std::string name = {};

  template <typename... Ops>
  [[nodiscard]] bool is() const {  // Any of them.
    return (std::holds_alternative<Ops>(op) || ...);
  }
  template <typename T>
  [[nodiscard]] const T& as() const {
    return std::get<T>(op);
  }
  [[nodiscard]] bool has_parameters() const { return is<op::Conv, op::ToTokens, op::LayerNorm>(); }
};

struct ConvOptions {
  int channels = 0;
  int kernel = 1;
  int stride = 1;
  int padding = kernel / 2;
  int dilation = 1;
  int groups = 1;
  std::string norm = {};
  bool bias = norm.empty();
  std::string layer_scale = {};
};

struct Parameter {
  enum class Role : std::uint8_t { kernel, bias, scale, mean, variance };
  std::string name;
  Shape shape;
  Role role;

  [[nodiscard]] bool learned() const { return role != Role::mean && role != Role::variance; }
  bool operator==(const Parameter&) const = default;
};

// It takes one picture of any size. Every method throws Error for a node that does not fit its
// inputs.
class Graph {
 public:
  static constexpr NodeId kInput = 0;
  // The only output of a graph that names none. It is the last node.
  static constexpr const char* kLogits = "logits";

  Graph() : Graph(3) {}
  explicit Graph(int input_channels);

  NodeId conv(const std::string& name, NodeId x, const ConvOptions& options);
  NodeId conv_transpose(const std::string& name, NodeId x, int channels, Window window,
                        bool bias = true);
  NodeId activate(Activation function, NodeId x) { return apply(op::Activate{function}, {x}); }
  NodeId relu(NodeId x) { return activate(Activation::relu, x); }
  NodeId max_pool(NodeId x, Window window) { return apply(op::MaxPool{window}, {x}); }
  NodeId add(NodeId a, NodeId b) { return apply(op::Add{}, {a, b}); }
  NodeId concat(std::vector<NodeId> parts) { return apply(op::Concat{}, std::move(parts)); }
  NodeId mean(std::vector<NodeId> parts) { return apply(op::Mean{}, std::move(parts)); }
  NodeId resize_like(NodeId x, NodeId like) { return apply(op::ResizeLike{}, {x, like}); }
  NodeId dropout(NodeId x, float rate, bool elementwise = false) {
    return apply(op::Dropout{rate, elementwise}, {x});
  }
  NodeId layer_norm(const std::string& name, NodeId x) { return apply(op::LayerNorm{}, {x}, name); }
  // For any operator but a conv.
  NodeId apply(Op op, std::vector<NodeId> inputs, std::string name = {});
  // It works out `channels`, unless the node is a conv.
  NodeId append(Node node);

  NodeId name_output(const std::string& name, NodeId x);
  // Drops the other outputs, so that backends do not compute them.
  void keep_outputs(const std::vector<std::string>& names);
  [[nodiscard]] std::map<std::string, NodeId> outputs() const;
  [[nodiscard]] NodeId output(const std::string& name = kLogits) const {
    return outputs().at(name);
  }

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] NodeId last() const { return static_cast<NodeId>(nodes_.size()) - 1; }
  [[nodiscard]] int channels(NodeId x) const { return nodes_.at(x).channels; }
  [[nodiscard]] std::vector<Size> sizes(Size input) const;  // Of every node's result.

  // A conv's kernel is [out, in / groups, height, width], and a transposed one's [in, out, height,
  // width].
  [[nodiscard]] std::vector<Parameter> parameters() const;
  [[nodiscard]] std::vector<Parameter> parameters(const Node& node) const;
  [[nodiscard]] std::int64_t learned_parameter_count() const;

 private:
  std::vector<Node> nodes_;
  std::map<std::string, NodeId> outputs_;
};

}  // namespace fovea
