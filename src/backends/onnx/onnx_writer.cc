#include "backends/onnx/onnx_writer.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "backends/cpu/fusion.h"

namespace fovea {
namespace {

OnnxFile::Attributes window_of(const Node& node) {
  const auto [kernel, stride, padding, dilation, ceil] = node.window;
  OnnxFile::Attributes attributes = {{"kernel_shape", Shape(2, kernel)},
                                     {"strides", Shape(2, stride)},
                                     {"pads", Shape(4, padding)},
                                     {"dilations", Shape(2, dilation)}};
  if (ceil) attributes["ceil_mode"] = 1;
  if (node.op == Op::conv) attributes["group"] = node.groups;
  return attributes;
}

class Writer {
 public:
  Writer(const Graph& graph, const Weights& weights, Size size, OnnxFile& file)
      : graph_(graph), weights_(weights), sizes_(graph.sizes(size)), file_(file) {}

  std::string write(const std::string& input) {
    maps_ = {input};
    for (NodeId id = 1; id <= graph_.output(); ++id) maps_.push_back(compute(id));
    return maps_.back();
  }

 private:
  [[nodiscard]] Shape shape(NodeId id) const {
    return {1, graph_.channels(id), sizes_[id].height, sizes_[id].width};
  }

  // Between a map and [cells, channels].
  std::string listed(NodeId id) {
    return file_.transpose(file_.reshape(maps_[id], {graph_.channels(id), -1}), {1, 0});
  }
  std::string unlisted(const std::string& list, NodeId id) {
    return file_.reshape(file_.transpose(list, {1, 0}), shape(id));
  }

  std::string weight(const std::string& name) { return file_.constant(name, weights_.at(name)); }

  std::string convolve(const Node& node, const std::string& x) {
    const auto [kernel, bias] = fold(node, weights_);
    const std::string name = node.name + ".weight";
    return file_.add(node.op == Op::conv ? "Conv" : "ConvTranspose",
                     {x, file_.constant(name, {weights_.at(name).shape, kernel}),
                      file_.constant(node.name + ".bias", {{node.channels}, bias})},
                     window_of(node));
  }

  std::string activate(Activation activation, const std::string& x) {
    switch (activation) {
      case Activation::hard_swish:
        return file_.add("HardSwish", {x});
      case Activation::hard_sigmoid:
        return file_.add("HardSigmoid", {x}, {{"alpha", 1.0F / 6}});
      case Activation::gelu: {
        const std::string erf =
            file_.add("Erf", {file_.add("Div", {x, file_.scalar(std::numbers::sqrt2)})});
        const std::string twice = file_.add("Mul", {x, file_.add("Add", {erf, file_.scalar(1)})});
        return file_.add("Mul", {twice, file_.scalar(0.5)});
      }
      case Activation::relu:
        break;
    }
    return file_.add("Relu", {x});
  }

  // MaxUnpool does not say what becomes of the indices when a side is odd.
  std::string unpool(NodeId id, const std::string& x, const std::string& source) {
    const std::string places = file_.add("MaxPool", {source}, window_of(graph_.nodes()[id]), 2);
    const std::string zeros =
        file_.add("ConstantOfShape", {file_.integers({element_count(shape(id))})});
    return file_.reshape(
        file_.add("ScatterElements", {zeros, file_.reshape(places, {-1}), file_.reshape(x, {-1})}),
        shape(id));
  }

  std::string attend(NodeId id) {
    const Node& node = graph_.nodes()[id];
    const int width = node.channels / node.groups;
    const auto split = [&](int i) {
      return file_.reshape(maps_[node.inputs[i]], {node.groups, width, -1});
    };
    const std::string queries = file_.add("Div", {split(0), file_.scalar(std::sqrt(width))});
    const std::string shares = file_.add(
        "Softmax", {file_.add("MatMul", {file_.transpose(queries, {0, 2, 1}), split(1)})});
    const std::string mixed = file_.add("MatMul", {shares, file_.transpose(split(2), {0, 2, 1})});
    return file_.reshape(file_.transpose(mixed, {0, 2, 1}), shape(id));
  }

  std::string compute(NodeId id) {
    const Node& node = graph_.nodes()[id];
    const NodeId first = node.inputs.front();
    std::vector<std::string> inputs;
    inputs.reserve(node.inputs.size());
    for (const NodeId input : node.inputs) inputs.push_back(maps_[input]);
    const std::string& x = inputs.front();
    switch (node.op) {
      case Op::conv:
      case Op::deconv:
        return convolve(node, x);
      case Op::activation:
        return activate(node.activation, x);
      case Op::max_pool:
        return file_.add("MaxPool", {x}, window_of(node));
      case Op::unpool:
        return unpool(id, x, inputs.back());
      case Op::add:
        return file_.add("Add", inputs);
      case Op::gate:
        return file_.add("Mul", inputs);
      case Op::mean:
        return file_.add("Mean", inputs);
      case Op::concat:
        return file_.add("Concat", inputs, {{"axis", 1}});
      case Op::global_mean:
        return file_.add("GlobalAveragePool", {x});
      case Op::resize_like:
      case Op::shrink:
        return file_.resize(x, shape(id));
      case Op::response_norm:
        return file_.add("LRN", {x},
                         {{"size", ResponseNorm::kChannels},
                          {"alpha", ResponseNorm::kAlpha},
                          {"beta", ResponseNorm::kBeta}});
      case Op::maxout:
        return file_.add("Max", {file_.slice(x, 1, 0, node.channels),
                                 file_.slice(x, 1, node.channels, node.channels)});
      case Op::unflatten:
        return file_.add("DepthToSpace", {x}, {{"blocksize", node.side}});
      case Op::crop:
        return file_.slice(file_.slice(x, 2, 0, node.side), 3, node.left, node.side);
      case Op::tokens: {
        const std::string row = file_.add("Pad", {listed(first), file_.integers({1, 0, 0, 0})});
        return unlisted(
            file_.add("Add",
                      {row, file_.constant(token_embeddings(node, weights_, sizes_[first]))}),
            id);
      }
      case Op::cells:
        return file_.reshape(file_.slice(x, 3, 1, sizes_[first].width - 1), shape(id));
      case Op::layer_norm:
        return unlisted(
            file_.add("LayerNormalization",
                      {listed(first), weight(node.name + ".weight"), weight(node.name + ".bias")},
                      {{"epsilon", kLayerNormEpsilon}}),
            id);
      case Op::attention:
        return attend(id);
      case Op::dropout:
      case Op::input:
        break;
    }
    return inputs.front();
  }

  const Graph& graph_;
  const Weights& weights_;
  std::vector<Size> sizes_;
  OnnxFile& file_;
  std::vector<std::string> maps_;  // By node.
};

}  // namespace

std::string write_in_onnx(const Graph& graph, const Weights& weights, const std::string& input,
                          Size size, OnnxFile& file) {
  return Writer(graph, weights, size, file).write(input);
}

}  // namespace fovea
