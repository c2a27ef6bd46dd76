#include "graph/graph.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <span>
#include <utility>

#include "base/fail.h"
#include "base/limits.h"
#include "base/random.h"

namespace fovea {
namespace {

constexpr int kMostChannels = 1 << 16;
constexpr int kLargestWindow = 255;
constexpr int kLongestSide = 1 << 16;

void require(bool holds, std::size_t node, const char* otherwise) {
  if (!holds) fail(ErrorCode::invalid_argument, "node ", node, " of the graph ", otherwise);
}

bool has_right_inputs(const Node& node) {
  const Op op = node.op;
  if (op == Op::concat || op == Op::mean) return !node.inputs.empty();
  if (op == Op::attention) return node.inputs.size() == 3;
  const bool pair = op == Op::add || op == Op::gate || op == Op::resize_like || op == Op::unpool ||
                    op == Op::cells;
  return node.inputs.size() == (pair ? 2 : 1);
}

bool has_valid_window(const Node& node) {
  const auto [kernel, stride, padding, dilation, ceil] = node.window;
  const auto [least, most] = std::minmax({kernel, stride, dilation});
  if (least < 1 || most > kLargestWindow) return false;
  const bool is_bare_pool = node.op == Op::max_pool && padding == 0;
  if (ceil && (!is_bare_pool || dilation > 1 || stride > kernel)) return false;
  if (dilation > 1 && !is_bare_pool && node.op != Op::conv) return false;
  if (node.op == Op::unpool) return kernel == stride && padding == 0;
  return padding >= 0 && padding <= kernel / 2 && (node.op != Op::deconv || kernel % stride == 0);
}

Size positions(Size size, Window window) {
  const auto along = [window](int length) {
    const int room = length + 2 * window.padding - window.reach();
    return room < 0 ? 0 : (room + (window.ceil ? window.stride - 1 : 0)) / window.stride + 1;
  };
  return {along(size.width), along(size.height)};
}

// 0 for a side past any picture's, which a chain of deconvs could make overflow.
Size enlarged(Size size, Window window) {
  const auto along = [window](int length) {
    const int side = (length - 1) * window.stride - 2 * window.padding + window.kernel;
    return side <= kLongestSide ? side : 0;
  };
  return {along(size.width), along(size.height)};
}

}  // namespace

Size Node::shrunk(Size size) const {
  const auto along = [this](int length) {
    return std::max(1, static_cast<int>(std::lround(rate * static_cast<float>(length))));
  };
  return {along(size.width), along(size.height)};
}

Graph::Graph(int input_channels) : nodes_{Node{.channels = input_channels}} {
  require(input_channels >= 1 && input_channels <= kMostChannels, 0, "has an impossible width");
}

NodeId Graph::conv(const std::string& name, NodeId x, const ConvOptions& options) {
  return append({.op = Op::conv,
                 .inputs = {x},
                 .channels = options.channels,
                 .window = {options.kernel, options.stride, options.padding, options.dilation},
                 .name = name,
                 .groups = options.groups,
                 .bias = options.bias,
                 .norm = options.norm,
                 .scale = options.scale});
}

NodeId Graph::deconv(const std::string& name, NodeId x, int channels, Window window, bool bias) {
  return append({.op = Op::deconv,
                 .inputs = {x},
                 .channels = channels,
                 .window = window,
                 .name = name,
                 .bias = bias});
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

NodeId Graph::dropout(NodeId x, float rate, bool each_value) {
  return append({.op = Op::dropout, .inputs = {x}, .rate = rate, .each_value = each_value});
}

NodeId Graph::unflatten(NodeId x, int side) {
  return append({.op = Op::unflatten, .inputs = {x}, .side = side});
}

NodeId Graph::crop(NodeId x, int left, int side) {
  return append({.op = Op::crop, .inputs = {x}, .left = left, .side = side});
}

NodeId Graph::shrink(NodeId x, float share) {
  return append({.op = Op::shrink, .inputs = {x}, .rate = share});
}

NodeId Graph::tokens(const std::string& name, NodeId x, int side) {
  return append({.op = Op::tokens, .inputs = {x}, .name = name, .side = side});
}

NodeId Graph::layer_norm(const std::string& name, NodeId x) {
  return append({.op = Op::layer_norm, .inputs = {x}, .name = name});
}

NodeId Graph::attention(NodeId queries, NodeId keys, NodeId values, int heads) {
  return append({.op = Op::attention, .inputs = {queries, keys, values}, .groups = heads});
}

NodeId Graph::append(Node node) {
  const std::size_t id = nodes_.size();
  if (id >= limits::kGraphNodes)
    fail(ErrorCode::too_large, "its graph is over the limit of ", limits::kGraphNodes, " nodes");
  require(node.op != Op::input, id, "is a second input");
  require(has_right_inputs(node), id, "has the wrong number of inputs");
  for (const NodeId input : node.inputs) {
    require(input >= 0 && input <= output(), id, "reads a node that does not come before it");
  }
  require(has_valid_window(node), id, "has an impossible kernel, stride or padding");
  require(node.rate >= 0 && node.rate < 1, id, "has a rate outside [0, 1)");
  require(std::min(node.left, node.side) >= 0 && std::max(node.left, node.side) <= kLongestSide, id,
          "has an impossible place or side");
  node.channels = channels_of(node);
  require(node.channels >= 1 && node.channels <= kMostChannels, id, "has an impossible width");
  require(node.groups >= 1 && channels(node.inputs[0]) % node.groups == 0 &&
              node.channels % node.groups == 0,
          id, "has groups that do not divide its channels");
  require(node.op != Op::deconv || (node.groups == 1 && node.norm.empty() && node.scale.empty()),
          id, "is a deconv with groups, a batch norm or a scale");
  require(node.op != Op::tokens || node.side > 0, id, "has no embeddings");
  if (node.has_weights()) {
    require(!node.name.empty(), id, "has no name");
    const auto twin = std::ranges::find(nodes_, node.name, &Node::name);
    require(twin == nodes_.end() || parameters_of(*twin) == parameters_of(node), id,
            "has the name of a node with other weights");
  }
  nodes_.push_back(std::move(node));
  return output();
}

int Graph::channels_of(const Node& node) const {
  const std::size_t id = nodes_.size();
  int count = channels(node.inputs[0]);
  if (node.has_kernel()) return node.channels;
  if (node.op == Op::maxout) return count % 2 == 0 ? count / 2 : 0;
  if (node.op == Op::unflatten) return count == std::int64_t{node.side} * node.side ? 1 : 0;
  for (const NodeId other : std::span(node.inputs).subspan(1)) {
    if (node.op == Op::concat) {
      count = std::min(count + channels(other), kMostChannels + 1);
    } else if (node.op != Op::resize_like && node.op != Op::cells) {
      require(channels(other) == count, id, "joins maps of different widths");
    }
  }
  return count;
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
      case Op::attention:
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
      case Op::unflatten:
        size = enlarged(size, {node.side, node.side});
        break;
      case Op::crop:
        require(node.left + node.side <= size.width && node.side <= size.height, sizes.size(),
                "crops more than its input holds");
        size = {node.side, node.side};
        break;
      case Op::shrink:
        size = node.shrunk(size);
        break;
      case Op::tokens:
        require(size.area() < kLongestSide, sizes.size(), "has too many tokens");
        size = {static_cast<int>(size.area()) + 1, 1};
        break;
      case Op::cells:
        require(size.area() == sizes[node.inputs[1]].area() + 1, sizes.size(),
                "has another number of tokens than of cells");
        size = sizes[node.inputs[1]];
        break;
      case Op::layer_norm:
      case Op::response_norm:
      case Op::maxout:
      case Op::input:
      case Op::activation:
      case Op::dropout:
        break;
    }
    require(size.width > 0 && size.height > 0, sizes.size(), "has too small an input");
    require(size.area() * node.channels <= limits::kMapValues, sizes.size(),
            "is over the limit of 2^30 values");
    sizes.push_back(size);
  }
  return sizes;
}

std::vector<Parameter> Graph::parameters_of(const Node& node) const {
  using Role = Parameter::Role;
  const int kernel = node.window.kernel;
  const Shape per_channel = {node.channels};
  if (node.op == Op::layer_norm) {
    return {{node.name + ".weight", per_channel, Role::scale},
            {node.name + ".bias", per_channel, Role::bias}};
  }
  if (node.op == Op::tokens) {
    const std::int64_t places = 1 + std::int64_t{node.side} * node.side;
    return {{node.name + ".cls_token", {1, 1, node.channels}, Role::bias},
            {node.name + ".position_embeddings", {1, places, node.channels}, Role::bias}};
  }
  if (!node.has_kernel()) return {};
  Shape shape = {node.channels, channels(node.inputs[0]) / node.groups, kernel, kernel};
  if (node.op == Op::deconv) std::swap(shape[0], shape[1]);
  std::vector<Parameter> own = {{node.name + ".weight", shape, Role::kernel}};
  if (node.bias) own.push_back({node.name + ".bias", per_channel, Role::bias});
  if (!node.scale.empty()) own.push_back({node.scale, per_channel, Role::scale});
  if (node.norm.empty()) return own;
  own.push_back({node.norm + ".weight", per_channel, Role::scale});
  own.push_back({node.norm + ".bias", per_channel, Role::bias});
  own.push_back({node.norm + ".running_mean", per_channel, Role::mean});
  own.push_back({node.norm + ".running_var", per_channel, Role::variance});
  return own;
}

std::vector<Parameter> Graph::parameters() const {
  std::vector<Parameter> all;
  std::set<std::string> seen;
  for (const Node& node : nodes_) {
    if (!node.has_weights() || !seen.insert(node.name).second) continue;
    std::ranges::move(parameters_of(node), std::back_inserter(all));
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

std::vector<float> bilinear_kernel(Window window) {
  const auto tent = [window](int i) {
    return 1 - std::abs(i - (window.kernel - 1) / 2.0) / window.stride;
  };
  std::vector<float> kernel;
  for (int y = 0; y < window.kernel; ++y) {
    for (int x = 0; x < window.kernel; ++x) kernel.push_back(static_cast<float>(tent(x) * tent(y)));
  }
  return kernel;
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
