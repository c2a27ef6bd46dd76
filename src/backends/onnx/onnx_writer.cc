#include "backends/onnx/onnx_writer.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "base/overloaded.h"
#include "graph/constant_folding.h"
#include "graph/dataflow.h"

namespace fovea {
namespace {

constexpr int kToTheEnd = std::numeric_limits<int>::max();  // As a slice's length.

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
  NodeWriter(const Node& node, const std::vector<OnnxMap>& maps, const Weights& weights,
             OnnxFile& file)
      : node_(node), in_(maps[node.inputs.front()]), weights_(weights), file_(file) {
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
    const std::string zeros = file_.add("ConstantOfShape", {file_.add("Shape", {inputs_.back()})});
    const auto flat = [&](const std::string& x) { return file_.reshape(x, {-1}); };
    return file_.reshape_like(
        file_.add("ScatterElements", {flat(zeros), flat(indices), flat(in_.name)}), zeros);
  }

  std::string operator()(op::GlobalAveragePool /*op*/) {
    return file_.add("GlobalAveragePool", inputs_);
  }
  std::string operator()(op::Add /*op*/) { return file_.add("Add", inputs_); }
  std::string operator()(op::Mean /*op*/) { return file_.add("Mean", inputs_); }
  std::string operator()(op::Concat /*op*/) { return file_.add("Concat", inputs_, {{"axis", 1}}); }
  std::string operator()(op::Gate /*op*/) { return file_.add("Mul", inputs_); }
  std::string operator()(op::ResizeLike /*op*/) {
    return resize(in_.name, shape_with_sides_of(in_.name, inputs_.back()), "linear");
  }

  std::string operator()(op::Downsample downsample) {
    const auto side = [&](int axis) {
      const std::string scaled = with_scalar("Mul", file_.length(in_.name, axis), downsample.scale);
      return with_scalar("Max", file_.add("Floor", {with_scalar("Add", scaled, 0.5)}), 1);
    };
    const std::string height = side(2);
    return resize(in_.name, file_.shape_with_sides(in_.name, height, side(3)), "linear");
  }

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

  // ONNX's cubic is PyTorch's, with which the embeddings were learned.
  std::string operator()(op::ToTokens tokens) {
    const int side = tokens.embedded_side;
    const Tensor embeddings = interpolate_embeddings(node_, weights_, {side, side});
    const std::string stored = file_.reshape(file_.transpose(file_.constant(embeddings), {1, 0}),
                                             {1, node_.channels, 1, -1});
    const std::string square =
        file_.reshape(file_.slice(stored, 3, 1, kToTheEnd), {0, 0, side, side});
    const std::string positions = resize(square, shape_with_sides_of(square, in_.name), "cubic");
    const auto in_a_row = [&](const std::string& x) { return file_.reshape(x, {0, 0, 1, -1}); };
    const std::string added =
        file_.add("Concat", {file_.slice(stored, 3, 0, 1), in_a_row(positions)}, {{"axis", 3}});
    const std::string padded =
        file_.add("Pad", {in_a_row(in_.name), file_.integers({0, 0, 0, 1, 0, 0, 0, 0})});
    return file_.add("Add", {padded, added});
  }

  std::string operator()(op::FromTokens /*op*/) {
    return file_.add("Reshape", {file_.slice(in_.name, 3, 1, kToTheEnd),
                                 shape_with_sides_of(in_.name, inputs_.back())});
  }

  std::string operator()(op::LayerNorm /*op*/) {
    const auto own = [&](const char* part) {
      return file_.constant(node_.name + part, weights_.at(node_.name + part));
    };
    const std::string normalised =
        file_.add("LayerNormalization",
                  {file_.transpose(in_.name, {0, 2, 3, 1}), own(".weight"), own(".bias")},
                  {{"epsilon", kLayerNormEpsilon}});
    return file_.transpose(normalised, {0, 3, 1, 2});
  }

  std::string operator()(op::Attention attention) {
    const int width = node_.channels / attention.heads;
    const auto split = [&](int i) {
      return file_.reshape(inputs_[i], {0, attention.heads, width, -1});
    };
    const auto swap_axes = [&](const std::string& x) { return file_.transpose(x, {0, 1, 3, 2}); };
    const std::string queries = with_scalar("Div", split(0), std::sqrt(width));
    const std::string softmax =
        file_.add("Softmax", {file_.add("MatMul", {swap_axes(queries), split(1)})});
    return file_.reshape_like(swap_axes(file_.add("MatMul", {softmax, swap_axes(split(2))})),
                              in_.name);
  }

  std::string operator()(const op::Postprocess& step) {
    const std::string& x = in_.name;
    const std::optional<Size> size = in_.size;
    const auto scalar = [&] { return weights_.at(node_.name).values.at(0); };
    return std::visit(
        Overloaded{
            [&](op::LogOdds) {
              return file_.add("Sub", {file_.slice(x, 1, 1, 1), file_.slice(x, 1, 0, 1)});
            },
            [&](op::MixBiases) { return mix_biases(); },
            [&](op::GaussianBlur blur) {
              if (!size)
                return write_dynamic_blur(x, scalar(), std::round(blur.truncate * scalar()), file_);
              return write_filter(in_, blur.filter(size->width, scalar()),
                                  blur.filter(size->height, scalar()), file_)
                  .name;
            },
            [&](op::Upsample upsample) {
              if (size) {
                return write_filter(in_, upsample.filter(size->width),
                                    upsample.filter(size->height), file_)
                    .name;
              }
              const std::string height = with_scalar("Mul", file_.length(x, 2), upsample.factor);
              const std::string width = with_scalar("Mul", file_.length(x, 3), upsample.factor);
              return write_dynamic_resize(x, height, width, upsample.interpolation, file_);
            },
            [&](op::Gain) { return with_scalar("Mul", x, scalar()); },
            [&](op::AddCentreBias) {
              Tensor bias = weights_.at(node_.name);
              bias.shape.insert(bias.shape.begin(), 1);
              return file_.add("Add", {x, stretch(std::move(bias))});
            },
            [&](op::Affine affine) {
              return with_scalar("Add", with_scalar("Mul", x, affine.scale), affine.shift);
            },
            [&](op::Sigmoid) { return file_.add("Sigmoid", {x}); },
            [&](op::Clip) { return file_.clip(x); },
            [&](op::Step) { return file_.clip(file_.add("Sign", {x})); },
            [&](op::SubtractMin) {
              return file_.add("Sub", {x, file_.add("ReduceMin", {x}, {{"axes", Shape{2, 3}}})});
            },
            [&](op::SpatialSoftmax) {
              return file_.reshape_like(file_.add("Softmax", {file_.reshape(x, {0, -1})}), x);
            }},
        step);
  }

 private:
  std::string with_scalar(const char* op, const std::string& x, double number) {
    return file_.with_scalar(op, x, number);
  }

  std::string shape_with_sides_of(const std::string& x, const std::string& other) {
    const std::string height = file_.length(other, 2);
    return file_.shape_with_sides(x, height, file_.length(other, 3));
  }

  // With pixel centres aligned, and no antialiasing.
  std::string resize(const std::string& x, const std::string& shape, const std::string& mode) {
    return file_.add("Resize", {x, "", "", shape}, {{"mode", mode}});
  }

  // Centre biases, [count, height, width], over the input. A dynamic size is taken not to be long.
  std::string stretch(Tensor biases) {
    if (in_.size) biases = stretch_centre_biases(biases, *in_.size);
    biases.shape.insert(biases.shape.begin(), 1);
    return write_resize_like({file_.constant(biases), in_.size}, in_, Interpolation::cubic, file_)
        .name;
  }

  std::string mix_biases() {
    const Tensor& biases = weights_.at(node_.name);
    std::string first = file_.slice(in_.name, 1, 0, 1);
    if (biases.shape[0] == 0) return first;
    const std::string means =
        file_.add("GlobalAveragePool", {file_.slice(in_.name, 1, 1, biases.shape[0])});
    const std::string parts = file_.add("Mul", {means, stretch(biases)});
    return file_.add("Add", {first, file_.add("ReduceSum", {parts, file_.integers({1})})});
  }

  const Node& node_;
  std::vector<std::string> inputs_;
  const OnnxMap& in_;  // The first of those.
  const Weights& weights_;
  OnnxFile& file_;
};

}  // namespace

std::map<std::string, OnnxMap> write_in_onnx(const Graph& graph, const Weights& weights,
                                             const OnnxMap& input, OnnxFile& file) {
  const Dataflow dataflow(graph);
  std::vector<OnnxMap> maps(graph.nodes().size(), input);
  if (input.size) {
    for (auto map = maps.begin(); const Size size : graph.sizes(*input.size)) (map++)->size = size;
  }
  for (NodeId id = 1; id <= graph.last(); ++id) {
    const Node& node = graph.nodes()[id];
    if (!dataflow.is_live(id) && !node.is<op::Dropout>()) continue;
    maps[id].name = std::visit(NodeWriter(node, maps, weights, file), node.op);
  }
  std::map<std::string, OnnxMap> outputs;
  for (const auto& [name, id] : graph.outputs()) outputs[name] = maps[id];
  return outputs;
}

}  // namespace fovea
