#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fovea/raster.h"
#include "imgproc/tensor.h"

namespace fovea {

// A node's place in its graph, which also stands for the feature map that the node computes.
using NodeId = int;

enum class Op : std::uint8_t {
  input,
  conv,
  activation,
  max_pool,
  add,
  global_mean,    // Each channel's mean, as a 1x1 map.
  gate,           // The first input, with each channel scaled by the second, a 1x1 map.
  resize_like,    // The first input at the second's size. Bilinear, with pixel centres aligned.
  dropout,        // In training, zeroes whole channels or single values. Otherwise does nothing.
  deconv,         // A transposed conv, whose kernel is a multiple of its stride.
  unpool,         // The first input, put back where a max_pool of the second found it, among zeros.
  concat,         // The channels of all its inputs.
  mean,           // Of all its inputs.
  response_norm,  // x / (1 + alpha * the mean of x^2 over the channels around it)^beta
  maxout,         // The larger of each channel in the first half and its twin in the second.
  unflatten,      // Each cell's channels, read row by row as a square of cells with one channel.
  crop,           // A square at the top of its input.
  shrink,         // To a share of each side. Bilinear, like resize_like.
  tokens,         // One row: a class token and then every cell, each plus its position's embedding.
  cells,          // The first input's tokens, less the class token, at the second's size.
  layer_norm,     // Over each cell's channels.
  attention,      // Of every cell to every other, from its queries, keys and values.
};

enum class Activation : std::uint8_t { relu, hard_swish, hard_sigmoid, gelu };

// A square window that slides over a map. Padding is zeros for a conv, and never wins in a pool.
struct Window {
  int kernel = 1;
  int stride = 1;
  int padding = 0;
  int dilation = 1;   // The distance between its taps.
  bool ceil = false;  // Whether a pool also takes a last window that hangs over the edge.

  [[nodiscard]] int reach() const { return (kernel - 1) * dilation + 1; }
  bool operator==(const Window&) const = default;
};

struct Node {
  Op op = Op::input;
  std::vector<NodeId> inputs = {};
  int channels = 0;    // Of the result.
  Window window = {};  // conv, deconv, max_pool and unpool.

  // What the names of its weights start with. Nodes of one name share them.
  std::string name = {};
  int groups = 1;  // Of a conv's channels, or attention's heads.
  bool bias = false;
  // The name of a batch norm that follows the conv, if any. Unless training asks for the batch's
  // statistics, every interpreter folds it into the conv's weights.
  std::string norm = {};
  std::string scale = {};  // The name of a tensor that then scales each channel, if any.

  Activation activation = Activation::relu;
  float rate = 0;           // The share that shrink keeps, or that dropout zeroes,
  bool each_value = false;  // of values, or else of channels.
  int left = 0;             // crop
  int side = 0;             // crop, unflatten, and the grid of embeddings that tokens stretches.

  [[nodiscard]] bool has_kernel() const { return op == Op::conv || op == Op::deconv; }
  [[nodiscard]] bool has_weights() const {
    return has_kernel() || op == Op::tokens || op == Op::layer_norm;
  }
  [[nodiscard]] Size shrunk(Size size) const;
  bool operator==(const Node&) const = default;
};

inline constexpr float kBatchNormEpsilon = 1e-5F;
inline constexpr float kLayerNormEpsilon = 1e-6F;

// Krizhevsky et al. 2012. Channels past either end count as 0.
struct ResponseNorm {
  static constexpr int kChannels = 5;
  static constexpr float kAlpha = 1e-4F;
  static constexpr float kBeta = 0.75F;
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
  std::string scale = {};
};

struct Parameter {
  enum class Role : std::uint8_t { kernel, bias, scale, mean, variance };
  std::string name;
  Shape shape;
  Role role;

  [[nodiscard]] bool learned() const { return role != Role::mean && role != Role::variance; }
  bool operator==(const Parameter&) const = default;
};

// A network, without its weights. It takes one picture of any size. Node 0 is the input and the
// last node is the output. Every method throws Error for a node that does not fit its inputs.
class Graph {
 public:
  Graph() : Graph(3) {}
  explicit Graph(int input_channels);

  static constexpr NodeId kInput = 0;
  NodeId conv(const std::string& name, NodeId x, const ConvOptions& options);
  NodeId deconv(const std::string& name, NodeId x, int channels, Window window, bool bias = true);
  NodeId activate(Activation activation, NodeId x);
  NodeId relu(NodeId x) { return activate(Activation::relu, x); }
  NodeId max_pool(NodeId x, Window window);
  NodeId unpool(NodeId x, NodeId source, int side);
  NodeId add(NodeId a, NodeId b);
  NodeId concat(const std::vector<NodeId>& parts);
  NodeId mean(const std::vector<NodeId>& parts);
  NodeId global_mean(NodeId x);
  NodeId gate(NodeId x, NodeId scales);
  NodeId resize_like(NodeId x, NodeId like);
  NodeId dropout(NodeId x, float rate, bool each_value = false);
  NodeId response_norm(NodeId x) { return append({.op = Op::response_norm, .inputs = {x}}); }
  NodeId maxout(NodeId x) { return append({.op = Op::maxout, .inputs = {x}}); }
  NodeId unflatten(NodeId x, int side);
  NodeId crop(NodeId x, int left, int side);
  NodeId shrink(NodeId x, float share);
  NodeId tokens(const std::string& name, NodeId x, int side);
  NodeId cells(NodeId x, NodeId like) { return append({.op = Op::cells, .inputs = {x, like}}); }
  NodeId layer_norm(const std::string& name, NodeId x);
  NodeId attention(NodeId queries, NodeId keys, NodeId values, int heads);
  // What the methods above call. It works out `channels` for every op that has no kernel.
  NodeId append(Node node);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] int channels(NodeId x) const { return nodes_.at(x).channels; }
  [[nodiscard]] NodeId output() const { return static_cast<NodeId>(nodes_.size()) - 1; }
  // The size of every node's result.
  [[nodiscard]] std::vector<Size> sizes(Size input) const;

  // Every tensor that the graph reads. A conv kernel is [out, in / groups, height, width], and a
  // deconv's [in, out, height, width].
  [[nodiscard]] std::vector<Parameter> parameters() const;
  [[nodiscard]] std::vector<Parameter> parameters_of(const Node& node) const;
  [[nodiscard]] std::int64_t learned_parameter_count() const;

  bool operator==(const Graph&) const = default;

 private:
  [[nodiscard]] int channels_of(const Node& node) const;

  std::vector<Node> nodes_;
};

// Seeded starting weights: kernels drawn with variance 1 / fan-in, and norms that do nothing.
Weights initial_weights(const Graph& graph, std::uint64_t seed);

// The taps, row by row, with which a deconv of one channel upsamples bilinearly.
std::vector<float> bilinear_kernel(Window window);

// Throws Error, with the cause alone, if the tensor is missing, of another shape or not finite.
const Tensor& find_weight(const Weights& weights, const std::string& name, const Shape& shape);

}  // namespace fovea
