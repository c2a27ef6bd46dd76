#include "graph/graph.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>

#include "core/fail.h"
#include "core/random.h"

namespace fovea {
namespace {

constexpr int kMostChannels = 1 << 16;
constexpr int kLargestWindow = 255;

void require(bool holds, std::size_t node, const char* otherwise) {
  if (!holds) fail(ErrorCode::invalid_argument, "node ", node, " of the graph ", otherwise);
}

bool has_right_inputs(const Node& node) {
  const Op op = node.op;
  if (op == Op::concat || op == Op::mean) return !node.inputs.empty();
  const bool pair = op == Op::add || op == Op::gate || op == Op::resize_like || op == Op::unpool;
  return node.inputs.size() == (pair ? 2 : 1);
}

bool has_valid_window(const Node& node) {
  const auto [kernel, stride, padding] = node.window;
  if (std::min(kernel, stride) < 1 || std::max(kernel, stride) > kLargestWindow) return false;
  if (node.op == Op::unpool) return kernel == stride && padding == 0;
  return padding >= 0 && padding <= kernel / 2 && (node.op != Op::deconv || kernel % stride == 0);
}

Size positions(Size size, Window window) {
  const auto along = [window](int length) {
    const int room = length + 2 * window.padding - window.kernel;
    return room < 0 ? 0 : room / window.stride + 1;
  };
  return {along(size.width), along(size.height)};
}

// 0 for a side past any picture's, which a chain of deconvs could make overflow.
Size enlarged(Size size, Window window) {
  const auto along = [window](int length) {
    constexpr int kLongestSide = 1 << 16;
    const int side = (length - 1) * window.stride - 2 * window.padding + window.kernel;
    return side <= kLongestSide ? side : 0;
  };
  return {along(size.width), along(size.height)};
}

}  // namespace

Graph::Graph(int input_channels) : nodes_{Node{.channels = input_channels}} {
  require(input_channels >= 1 && input_channels <= kMostChannels, 0, "has an impossible width");
}

NodeId Graph::conv(const std::string& name, NodeId x, const ConvOptions& options) {
  return append({.op = Op::conv,
                 .inputs = {x},
                 .channels = options.channels,
                 .window = {options.kernel, options.stride, options.kernel / 2},
                 .name = name,
                 .groups = options.groups,
                 .bias = options.bias,
                 .norm = options.norm});
}

NodeId Graph::deconv(const std::string& name, NodeId x, int channels, Window window) {
  return append({.op = Op::deconv,
                 .inputs = {x},
                 .channels = channels,
                 .window = window,
                 .name = name,
                 .bias = true});
}

NodeId Graph::activate(Activation activation, NodeId x) {
  return append({.op = Op::activation, .inputs = {x}, .activation = activation});
}

NodeId Graph::max_pool(NodeId x, Window window) {
  return append({.op = Op::max_pool, .inputs = {x}, .window = window});
}

NodeId Graph::unpool(NodeId x, NodeId source, int side) {
  return append({.op = Op::unpool, .inputs = {x, source}, .window = {side, side, 0}});
}

NodeId Graph::concat(const std::vector<NodeId>& parts) {
  return append({.op = Op::concat, .inputs = parts});
}

NodeId Graph::mean(const std::vector<NodeId>& parts) {
  return append({.op = Op::mean, .inputs = parts});
}

NodeId Graph::add(NodeId a, NodeId b) { return append({.op = Op::add, .inputs = {a, b}}); }

NodeId Graph::global_mean(NodeId x) { return append({.op = Op::global_mean, .inputs = {x}}); }

NodeId Graph::gate(NodeId x, NodeId scales) {
  return append({.op = Op::gate, .inputs = {x, scales}});
}

NodeId Graph::resize_like(NodeId x, NodeId like) {
  return append({.op = Op::resize_like, .inputs = {x, like}});
}

NodeId Graph::dropout(NodeId x, float rate) {
  return append({.op = Op::dropout, .inputs = {x}, .rate = rate});
}

NodeId Graph::append(Node node) {
  const std::size_t id = nodes_.size();
  require(node.op != Op::input, id, "is a second input");
  require(has_right_inputs(node), id, "has the wrong number of inputs");
  for (const NodeId input : node.inputs) {
    require(input >= 0 && input <= output(), id, "reads a node that does not come before it");
  }
  require(has_valid_window(node), id, "has an impossible kernel, stride or padding");
  require(node.rate >= 0 && node.rate < 1, id, "has a rate outside [0, 1)");

  const int incoming = channels(node.inputs[0]);
  if (node.has_weights()) {
    require(node.groups >= 1 && incoming % node.groups == 0 && node.channels % node.groups == 0, id,
            "has groups that do not divide its channels");
    require(node.op == Op::conv || (node.groups == 1 && node.norm.empty()), id,
            "is a deconv with groups or a batch norm");
    require(!node.name.empty() && std::ranges::count(nodes_, node.name, &Node::name) == 0, id,
            "has no name of its own");
  } else {
    node.channels = incoming;
  }
  for (const NodeId other : std::span(node.inputs).subspan(1)) {
    if (node.op == Op::concat) {
      node.channels = std::min(node.channels + channels(other), kMostChannels + 1);
    } else if (node.op != Op::resize_like) {
      require(channels(other) == incoming, id, "joins maps of different widths");
    }
  }
  require(node.channels >= 1 && node.channels <= kMostChannels, id, "has an impossible width");
  nodes_.push_back(std::move(node));
  return output();
}

std::vector<Size> Graph::sizes(Size input) const {
  std::vector<Size> sizes;
  for (const Node& node : nodes_) {
    Size size = node.op == Op::input ? input : sizes[node.inputs[0]];
    switch (node.op) {
      case Op::conv:
      case Op::max_pool:
        size = positions(size, node.window);
        break;
      case Op::deconv:
        size = enlarged(size, node.window);
        break;
      case Op::unpool:
        require(positions(sizes[node.inputs[1]], node.window) == size, sizes.size(),
                "unpools a map of another size than the pool's");
        size = sizes[node.inputs[1]];
        break;
      case Op::add:
      case Op::concat:
      case Op::mean:
        for (const NodeId other : node.inputs) {
          require(sizes[other] == size, sizes.size(), "joins maps of different sizes");
        }
        break;
      case Op::global_mean:
        size = {1, 1};
        break;
      case Op::gate:
        require(sizes[node.inputs[1]].area() == 1, sizes.size(), "has scales that are not 1x1");
        break;
      case Op::resize_like:
        size = sizes[node.inputs[1]];
        break;
      case Op::input:
      case Op::activation:
      case Op::dropout:
        break;
    }
    require(size.width > 0 && size.height > 0, sizes.size(), "has too small an input");
    sizes.push_back(size);
  }
  return sizes;
}

std::vector<Parameter> Graph::parameters() const {
  using Role = Parameter::Role;
  std::vector<Parameter> all;
  for (const Node& node : nodes_) {
    if (!node.has_weights()) continue;
    const int kernel = node.window.kernel;
    const Shape per_channel = {node.channels};
    Shape shape = {node.channels, channels(node.inputs[0]) / node.groups, kernel, kernel};
    if (node.op == Op::deconv) std::swap(shape[0], shape[1]);
    all.push_back({node.name + ".weight", shape, Role::kernel});
    if (node.bias) all.push_back({node.name + ".bias", per_channel, Role::bias});
    if (node.norm.empty()) continue;
    all.push_back({node.norm + ".weight", per_channel, Role::scale});
    all.push_back({node.norm + ".bias", per_channel, Role::bias});
    all.push_back({node.norm + ".running_mean", per_channel, Role::mean});
    all.push_back({node.norm + ".running_var", per_channel, Role::variance});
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

Weights initial_weights(const Graph& graph, std::uint64_t seed) {
  using Role = Parameter::Role;
  Random random(seed);
  Weights weights;
  for (const auto& [name, shape, role] : graph.parameters()) {
    const bool ones = role == Role::scale || role == Role::variance;
    std::vector<float> values(element_count(shape), ones ? 1.0F : 0.0F);
    if (role == Role::kernel) {
      const double bound = std::sqrt(3.0 / static_cast<double>(shape[1] * shape[2] * shape[3]));
      for (float& value : values) value = static_cast<float>(random.uniform(-bound, bound));
    }
    weights[name] = {shape, std::move(values)};
  }
  return weights;
}

const Tensor& find_weight(const Weights& weights, const std::string& name, const Shape& shape) {
  const auto found = weights.find(name);
  if (found == weights.end()) fail(ErrorCode::corrupt, "it has no tensor ", name);
  const Tensor& tensor = found->second;
  if (tensor.shape != shape) {
    fail(ErrorCode::corrupt, "its tensor ", name, " has shape [", comma_separated(tensor.shape),
         "] where [", comma_separated(shape), "] is needed");
  }
  if (std::ranges::count_if(tensor.values, [](float v) { return !std::isfinite(v); }) > 0) {
    fail(ErrorCode::corrupt, "its tensor ", name, " holds NaN or infinity");
  }
  return tensor;
}

}  // namespace fovea
