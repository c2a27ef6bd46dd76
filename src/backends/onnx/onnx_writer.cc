#include "backends/onnx/onnx_writer.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "base/overloaded.h"
#include "graph/constant_folding.h"
#include "graph/dataflow.h"

namespace fovea {
namespace {

OnnxFile::Attributes window_attributes(Window window) {
  OnnxFile::Attributes attributes = {{"kernel_shape", Shape(2, window.kernel)},
                                     {"strides", Shape(2, window.stride)},
                                     {"pads", Shape(4, window.padding)},
                                     {"dilations", Shape(2, window.dilation)}};
  if (window.ceil) attributes["ceil_mode"] = 1;
  return attributes;
}

// A visitor of one node's operator. Each case returns the name of its result.
class NodeWriter {
 public:
  NodeWriter(const Node& node, Size size, const std::vector<OnnxMap>& maps, const Weights& weights,
             OnnxFile& file)
      : node_(node),
        shape_{1, node.channels, size.height, size.width},
        in_(maps[node.inputs.front()]),
        weights_(weights),
        file_(file) {
    for (const NodeId input : node.inputs) inputs_.push_back(maps[input].name);
  }

  std::string operator()(op::Input /*op*/) const { return in_.name; }
  std::string operator()(op::Dropout /*op*/) const { return in_.name; }

  std::string operator()(const op::Conv& conv) {
    const auto [kernel, bias] = fold_conv(node_, weights_);
    const std::string name = node_.name + ".weight";
    OnnxFile::Attributes attributes = window_attributes(conv.window);
    attributes["group"] = conv.groups;
    return file_.add(conv.transposed ? "ConvTranspose" : "Conv",
                     {in_.name, file_.constant(name, {weights_.at(name).shape, kernel}),
                      file_.constant(node_.name + ".bias", {{node_.channels}, bias})},
                     attributes);
  }

  std::string operator()(op::Activate activate) {
    switch (activate.function) {
      case Activation::hard_swish:
        return file_.add("HardSwish", inputs_);
      case Activation::hard_sigmoid:
        return file_.add("HardSigmoid", inputs_, {{"alpha", 1.0F / 6}});
      case Activation::gelu: {
        const std::string erf =
            file_.add("Erf", {with_scalar("Div", in_.name, std::numbers::sqrt2)});
        return with_scalar("Mul", file_.add("Mul", {in_.name, with_scalar("Add", erf, 1)}), 0.5);
      }
      case Activation::relu:
        break;
    }
    return file_.add("Relu", inputs_);
  }

  std::string operator()(op::MaxPool pool) {
    return file_.add("MaxPool", inputs_, window_attributes(pool.window));
  }

  // ONNX's MaxUnpool does not say what becomes of the indices when a side is odd.
  std::string operator()(op::MaxUnpool unpool) {
    const std::string indices = file_.add("MaxPool", {inputs_.back()},
                                          window_attributes({unpool.kernel, unpool.kernel}), 2);
    const std::string zeros =
        file_.add("ConstantOfShape", {file_.integers({element_count(shape_)})});
    return file_.reshape(file_.add("ScatterElements", {zeros, file_.reshape(indices, {-1}),
                                                       file_.reshape(in_.name, {-1})}),
                         shape_);
  }

  std::string operator()(op::GlobalAveragePool /*op*/) {
    return file_.add("GlobalAveragePool", inputs_);
  }
  std::string operator()(op::Add /*op*/) { return file_.add("Add", inputs_); }
  std::string operator()(op::Mean /*op*/) { return file_.add("Mean", inputs_); }
  std::string operator()(op::Concat /*op*/) { return file_.add("Concat", inputs_, {{"axis", 1}}); }
  std::string operator()(op::Gate /*op*/) { return file_.add("Mul", inputs_); }
  std::string operator()(op::ResizeLike /*op*/) { return file_.resize(in_.name, shape_); }
  std::string operator()(op::Downsample /*op*/) { return file_.resize(in_.name, shape_); }

  std::string operator()(op::LocalResponseNorm /*op*/) {
    using Norm = op::LocalResponseNorm;
    return file_.add("LRN", inputs_,
                     {{"size", Norm::kChannels}, {"alpha", Norm::kAlpha}, {"beta", Norm::kBeta}});
  }

  std::string operator()(op::Maxout /*op*/) {
    const int half = node_.channels;
    return file_.add("Max",
                     {file_.slice(in_.name, 1, 0, half), file_.slice(in_.name, 1, half, half)});
  }

  std::string operator()(op::DepthToSpace shuffle) {
    return file_.add("DepthToSpace", inputs_, {{"blocksize", shuffle.block}});
  }

  std::string operator()(op::Crop crop) {
    return file_.slice(file_.slice(in_.name, 2, 0, crop.side), 3, crop.left, crop.side);
  }

  std::string operator()(op::ToTokens /*op*/) {
    const std::string tokens =
        file_.add("Pad", {input_as_sequence(), file_.integers({1, 0, 0, 0})});
    return sequence_as_map(file_.add(
        "Add", {tokens, file_.constant(interpolate_embeddings(node_, weights_, in_.size))}));
  }

  std::string operator()(op::FromTokens /*op*/) {
    return file_.reshape(file_.slice(in_.name, 3, 1, in_.size.width - 1), shape_);
  }

  std::string operator()(op::LayerNorm /*op*/) {
    const auto own = [&](const char* part) {
      return file_.constant(node_.name + part, weights_.at(node_.name + part));
    };
    return sequence_as_map(file_.add("LayerNormalization",
                                     {input_as_sequence(), own(".weight"), own(".bias")},
                                     {{"epsilon", kLayerNormEpsilon}}));
  }

  std::string operator()(op::Attention attention) {
    const int width = node_.channels / attention.heads;
    const auto split = [&](int i) {
      return file_.reshape(inputs_[i], {attention.heads, width, -1});
    };
    const auto swap_axes = [&](const std::string& x) { return file_.transpose(x, {0, 2, 1}); };
    const std::string queries = with_scalar("Div", split(0), std::sqrt(width));
    const std::string softmax =
        file_.add("Softmax", {file_.add("MatMul", {swap_axes(queries), split(1)})});
    return file_.reshape(swap_axes(file_.add("MatMul", {softmax, swap_axes(split(2))})), shape_);
  }

  std::string operator()(const op::Postprocess& step) {
    const std::string& x = in_.name;
    const Size size = in_.size;
    const auto scalar = [&] { return weights_.at(node_.name).values.at(0); };
    return std::visit(
        Overloaded{
            [&](op::LogOdds) {
              return file_.add("Sub", {file_.slice(x, 1, 1, 1), file_.slice(x, 1, 0, 1)});
            },
            [&](op::MixBiases) { return mix_biases(); },
            [&](op::GaussianBlur blur) {
              return write_filter(in_, blur.filter(size.width, scalar()),
                                  blur.filter(size.height, scalar()), file_)
                  .name;
            },
            [&](op::Upsample upsample) {
              return write_filter(in_, upsample.filter(size.width), upsample.filter(size.height),
                                  file_)
                  .name;
            },
            [&](op::Gain) { return with_scalar("Mul", x, scalar()); },
            [&](op::AddCentreBias) {
              const Map bias = stretch_centre_bias(to_map(weights_.at(node_.name)), size);
              return file_.add("Add", {x, file_.constant(to_tensor(bias))});
            },
            [&](op::Affine affine) {
              return with_scalar("Add", with_scalar("Mul", x, affine.scale), affine.shift);
            },
            [&](op::Sigmoid) { return file_.add("Sigmoid", {x}); },
            [&](op::Clip) { return file_.clip(x); },
            [&](op::Step) { return file_.clip(file_.add("Sign", {x})); },
            [&](op::SubtractMin) { return file_.add("Sub", {x, file_.add("ReduceMin", {x})}); },
            [&](op::SpatialSoftmax) {
              return file_.reshape(file_.add("Softmax", {file_.reshape(x, {-1})}), shape_);
            }},
        step);
  }

 private:
  std::string with_scalar(const char* op, const std::string& x, double number) {
    return file_.add(op, {x, file_.scalar(number)});
  }

  std::string mix_biases() {
    Tensor biases = stretch_centre_biases(weights_.at(node_.name), in_.size);
    const auto count = static_cast<int>(biases.shape[0]);
    std::string first = file_.slice(in_.name, 1, 0, 1);
    if (count == 0) return first;
    biases.shape = {count, std::ssize(biases.values) / count};
    const std::string means = file_.add("GlobalAveragePool", {file_.slice(in_.name, 1, 1, count)});
    const std::string mixture =
        file_.add("MatMul", {file_.reshape(means, {1, count}), file_.constant(biases)});
    return file_.add("Add", {first, file_.reshape(mixture, shape_)});
  }

  // A sequence is [cells, channels].
  std::string input_as_sequence() {
    return file_.transpose(file_.reshape(in_.name, {node_.channels, -1}), {1, 0});
  }
  std::string sequence_as_map(const std::string& sequence) {
    return file_.reshape(file_.transpose(sequence, {1, 0}), shape_);
  }

  const Node& node_;
  Shape shape_;  // Of the result.
  std::vector<std::string> inputs_;
  const OnnxMap& in_;  // The first of those.
  const Weights& weights_;
  OnnxFile& file_;
};

}  // namespace

std::map<std::string, OnnxMap> write_in_onnx(const Graph& graph, const Weights& weights,
                                             const OnnxMap& input, OnnxFile& file) {
  const Dataflow dataflow(graph);
  const std::vector<Size> sizes = graph.sizes(input.size);
  std::vector<OnnxMap> maps(sizes.size(), input);
  for (NodeId id = 1; id <= graph.last(); ++id) {
    const Node& node = graph.nodes()[id];
    if (!dataflow.is_live(id) && !node.is<op::Dropout>()) continue;
    maps[id] = {std::visit(NodeWriter(node, sizes[id], maps, weights, file), node.op), sizes[id]};
  }
  std::map<std::string, OnnxMap> outputs;
  for (const auto& [name, id] : graph.outputs()) outputs[name] = maps[id];
  return outputs;
}

OnnxMap write_filter(const OnnxMap& map, const AxisFilter& across, const AxisFilter& down,
                     OnnxFile& file) {
  const std::string left = file.constant(to_tensor(filter_matrix(down, map.size.height)));
  const std::string right =
      file.constant(to_tensor(transposed(filter_matrix(across, map.size.width))));
  return {file.add("MatMul", {left, file.add("MatMul", {map.name, right})}),
          {across.outputs(), down.outputs()}};
}

}  // namespace fovea
