// Each operator of a graph as oneDNN's primitives, or as calls to our own kernels.

#include <algorithm>
#include <functional>
#include <utility>

#include "backends/cpu/onednn/attention.h"
#include "backends/cpu/onednn/attention_kernels.h"
#include "backends/cpu/onednn/host_ops.h"
#include "backends/cpu/onednn/plan_builder.h"
#include "backends/cpu/postprocess.h"

namespace fovea::cpu {
namespace {

using dnnl::algorithm;
using Buffer = Program::Buffer;
using Layout = dnnl::memory::desc;
using Dims = dnnl::memory::dims;
using Tag = dnnl::memory::format_tag;
using Type = dnnl::memory::data_type;

constexpr auto kInference = dnnl::prop_kind::forward_inference;

struct Eltwise {
  algorithm kind;
  float alpha = 0;
  float beta = 0;
};

Eltwise to_eltwise(Activation activation) {
  switch (activation) {
    case Activation::hard_swish:
      return {algorithm::eltwise_hardswish, 1.0F / 6, 0.5F};
    case Activation::hard_sigmoid:
      return {algorithm::eltwise_hardsigmoid, 1.0F / 6, 0.5F};
    case Activation::gelu:
      return {algorithm::eltwise_gelu_erf};
    case Activation::relu:
      break;
  }
  return {algorithm::eltwise_relu};
}

Dims square(int side) { return {side, side}; }

// A visitor of one step's operator.
class Lowering {
 public:
  Lowering(const FusedStep& step, PlanBuilder& builder)
      : step_(step),
        builder_(builder),
        packed_(builder.packed),
        program_(builder.plan.program),
        node_(packed_.graph().nodes()[step.head]),
        in_size_(builder.sizes[step.inputs.front()]),
        in_(builder.maps[step.inputs.front()]),
        out_(builder.maps[step.result]) {
    for (const NodeId input : step.inputs) inputs_.push_back(builder.maps[input]);
  }

  void operator()(op::Input /*op*/) { program_.add_copy(in_, out_); }
  void operator()(op::Dropout /*op*/) { program_.add_copy(in_, out_); }

  void operator()(const op::Conv& conv) {
    const Buffer& in = builder_.conv_input(step_.inputs.front());
    if (!conv.transposed) {
      add_conv(conv, in, out_);
      return;
    }
    const op::Conv sub_pixel = sub_pixel_conv(conv);
    const int more = sub_pixel.window.padding;
    const Buffer phases = builder_.allocate(
        {in_size_.width + more, in_size_.height + more},
        node_.channels * conv.window.stride * conv.window.stride, out_.layout.get_data_type());
    add_conv(sub_pixel, in, phases);
    add_move_or_int8({phases}, [window = conv.window](auto from, auto to) {
      depth_to_space(from[0], window, to);
    });
    program_.release(phases);
  }

  void operator()(op::Activate activate) {
    const auto [kind, alpha, beta] = to_eltwise(activate.function);
    add_unary(dnnl::eltwise_forward::primitive_desc(program_.engine(), kInference, kind, in_.layout,
                                                    out_.layout, alpha, beta,
                                                    Program::attributes()));
  }

  void operator()(op::MaxPool pool) {
    const Window window = pool.window;
    if (window.dilation > 1) {
      add_move_or_int8({in_}, [window](auto from, auto to) { max_pool(from[0], window, to); });
      return;
    }
    const auto padding_after = [window](int length, int windows) {
      return window.ceil ? (windows - 1) * window.stride + window.kernel - length : window.padding;
    };
    const Size size = builder_.sizes[step_.head];
    add_unary(dnnl::pooling_forward::primitive_desc(
        program_.engine(), kInference, algorithm::pooling_max, in_.layout, out_.layout,
        square(window.stride), square(window.kernel), square(0), square(window.padding),
        {padding_after(in_size_.height, size.height), padding_after(in_size_.width, size.width)},
        Program::attributes()));
  }

  void operator()(op::MaxUnpool unpool) {
    add_move(inputs_,
             [unpool](auto from, auto to) { max_unpool(from[0], from[1], unpool.kernel, to); });
  }

  void operator()(op::GlobalAveragePool /*op*/) {
    const QuantisedMap* stored = packed_.stored_in_int8(step_.inputs.front());
    if (stored == nullptr) {
      add_unary(dnnl::pooling_forward::primitive_desc(
          program_.engine(), kInference, algorithm::pooling_avg_include_padding, in_.layout,
          out_.layout, square(1), {in_size_.height, in_size_.width}, square(0), square(0),
          square(0), Program::attributes()));
      return;
    }
    const Buffer means = builder_.allocate(step_.result, Type::f32);
    const auto average = [scales = stored->scales](auto from, auto to) {
      channel_means(from[0], scales, to);
    };
    if (stored->is_signed) {
      program_.add_host_call<std::int8_t, float>({in_}, means, average);
    } else {
      program_.add_host_call<std::uint8_t, float>({in_}, means, average);
    }
    program_.add_copy(means, out_);
    program_.release(means);
  }

  void operator()(op::Add /*op*/) { add_binary(algorithm::binary_add, {}, {}); }

  void operator()(op::Gate /*op*/) {
    dnnl::post_ops post_ops;
    Program::Constants constants;
    if (packed_.precision() == Precision::int8)
      append_rescaling(rescaling(packed_.stored_in_int8(step_.inputs.front())), post_ops,
                       constants);
    add_binary(algorithm::binary_mul, post_ops, std::move(constants));
  }

  void operator()(op::Mean /*op*/) { add_in_fp32(average); }

  void operator()(op::Concat /*op*/) {
    add_move(inputs_, [](auto from, auto to) { concatenate(from, to); });
  }

  void operator()(op::ResizeLike /*op*/) { add_resize(); }
  void operator()(op::Downsample /*op*/) { add_resize(); }

  void operator()(op::LocalResponseNorm /*op*/) {
    using Norm = op::LocalResponseNorm;
    add_unary(dnnl::lrn_forward::primitive_desc(
        program_.engine(), kInference, algorithm::lrn_across_channels, in_.layout, out_.layout,
        Norm::kChannels, Norm::kAlpha, Norm::kBeta, 1, Program::attributes()));
  }

  void operator()(op::Maxout /*op*/) {
    add_move(inputs_, [](auto from, auto to) { maxout(from[0], to); });
  }

  void operator()(op::DepthToSpace shuffle) {
    add_move(inputs_, [shuffle](auto from, auto to) {
      depth_to_space(from[0], {shuffle.block, shuffle.block}, to);
    });
  }

  void operator()(op::Crop square) {
    add_move(inputs_, [square](auto from, auto to) { crop(from[0], square.left, to); });
  }

  void operator()(op::ToTokens /*op*/) {
    add_move(inputs_, [](auto from, auto to) {
      std::fill_n(to.values, to.channels, 0);
      std::copy(from[0].values, from[0].at(0, from[0].size.height), to.at(1, 0));
    });
    const Tensor embeddings = interpolate_embeddings(node_, packed_.other_weights(), in_size_);
    const dnnl::memory added = program_.constant(embeddings.values);
    const Buffer flat{{{std::ssize(embeddings.values)}, packed_.float_type(), Tag::a}, out_.offset};
    program_.add_call(
        dnnl::binary::primitive_desc(program_.engine(), algorithm::binary_add, flat.layout,
                                     added.get_desc(), flat.layout, Program::attributes()),
        {{DNNL_ARG_SRC_0, flat}, {DNNL_ARG_DST, flat}}, {{DNNL_ARG_SRC_1, added}});
  }

  void operator()(op::FromTokens /*op*/) {
    add_move(inputs_,
             [](auto from, auto to) { std::copy(from[0].at(1, 0), from[0].at(0, 1), to.values); });
  }

  void operator()(op::LayerNorm /*op*/) {
    const Layout cells({static_cast<std::int64_t>(in_size_.area()), node_.channels},
                       packed_.float_type(), Tag::ab);
    const auto own = [&](const char* part) {
      return program_.constant(packed_.other_weights().at(node_.name + part).values);
    };
    // oneDNN's own operator for joining these flags is taken for a bad cast by the analyser.
    constexpr auto kFlags = static_cast<dnnl::normalization_flags>(  // NOLINT(*EnumCastOutOfRange)
        dnnl_use_scale | dnnl_use_shift);
    program_.add_call(dnnl::layer_normalization_forward::primitive_desc(
                          program_.engine(), kInference, cells, cells, kLayerNormEpsilon, kFlags,
                          Program::attributes()),
                      {{DNNL_ARG_SRC, {cells, in_.offset}}, {DNNL_ARG_DST, {cells, out_.offset}}},
                      {{DNNL_ARG_SCALE, own(".weight")}, {DNNL_ARG_SHIFT, own(".bias")}});
  }

  void operator()(op::Attention attention) {
    const int heads = attention.heads;
    if (packed_.precision() == Precision::int8 && node_.channels / heads % kInt8HeadStep == 0) {
      add_move(inputs_, [heads](auto from, auto to) { attend_in_int8(from, heads, to); });
    } else {
      add_attention(program_, inputs_, heads, out_);
    }
  }

  void operator()(const op::Postprocess& /*op*/) {
    add_in_fp32([kernel = postprocess_kernel(node_, packed_.other_weights(), in_size_)](
                    auto from, auto to) { kernel(from[0], to); });
  }

 private:
  void add_unary(const dnnl::primitive_desc_base& primitive) {
    program_.add_call(primitive, {{DNNL_ARG_SRC, in_}, {DNNL_ARG_DST, out_}});
  }

  void add_resize() {
    add_unary(dnnl::resampling_forward::primitive_desc(program_.engine(), kInference,
                                                       algorithm::resampling_linear, in_.layout,
                                                       out_.layout, Program::attributes()));
  }

  void add_binary(algorithm kind, const dnnl::post_ops& post_ops, Program::Constants constants) {
    dnnl::primitive_attr attributes = Program::attributes();
    attributes.set_post_ops(post_ops);
    const Buffer& other = inputs_.back();
    program_.add_call(dnnl::binary::primitive_desc(program_.engine(), kind, in_.layout,
                                                   other.layout, out_.layout, attributes),
                      {{DNNL_ARG_SRC_0, in_}, {DNNL_ARG_SRC_1, other}, {DNNL_ARG_DST, out_}},
                      std::move(constants));
  }

  // For a kernel that takes either kind of floats.
  template <typename Kernel>
  void add_move(const std::vector<Buffer>& inputs, const Kernel& kernel) {
    if (packed_.float_type() == Type::bf16) {
      program_.add_host_call<std::uint16_t>(inputs, out_, kernel);
    } else {
      program_.add_host_call<float>(inputs, out_, kernel);
    }
  }

  // The same for one that keeps its input's scales, and so may be on maps in int8.
  template <typename Kernel>
  void add_move_or_int8(const std::vector<Buffer>& inputs, const Kernel& kernel) {
    const Type type = out_.layout.get_data_type();
    if (type == Type::s8) {
      program_.add_host_call<std::int8_t>(inputs, out_, kernel);
    } else if (type == Type::u8) {
      program_.add_host_call<std::uint8_t>(inputs, out_, kernel);
    } else {
      add_move(inputs, kernel);
    }
  }

  // Converts whichever of the inputs and the result are in bf16.
  template <typename Kernel>
  void add_in_fp32(const Kernel& kernel) {
    std::vector<Buffer> copies;
    const auto in_fp32 = [&](const Buffer& buffer, NodeId node) {
      if (buffer.layout.get_data_type() == Type::f32) return buffer;
      return copies.emplace_back(builder_.allocate(node, Type::f32));
    };
    std::vector<Buffer> parts;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      parts.push_back(in_fp32(inputs_[i], step_.inputs[i]));
      if (parts[i].offset != inputs_[i].offset) program_.add_copy(inputs_[i], parts[i]);
    }
    const Buffer result = in_fp32(out_, step_.result);
    program_.add_host_call<float>(parts, result, kernel);
    if (result.offset != out_.offset) program_.add_copy(result, out_);
    for (const Buffer& copy : copies) program_.release(copy);
  }

  // What each channel must be multiplied by to go from the scales of `from`, or else from real
  // values, to the result's.
  [[nodiscard]] std::vector<float> rescaling(const QuantisedMap* from) const {
    std::vector<float> ratios =
        from != nullptr ? from->scales : std::vector<float>(node_.channels, 1);
    if (const QuantisedMap* to = packed_.stored_in_int8(step_.result))
      std::ranges::transform(ratios, to->scales, ratios.begin(), std::divides());
    return ratios;
  }

  void append_rescaling(const std::vector<float>& ratios, dnnl::post_ops& post_ops,
                        Program::Constants& constants) const {
    constants[DNNL_ARG_ATTR_MULTIPLE_POST_OP(post_ops.len()) | DNNL_ARG_SRC_1] =
        program_.constant(ratios);
    post_ops.append_binary(algorithm::binary_mul,
                           Layout({1, std::ssize(ratios), 1, 1}, Type::f32, Tag::nhwc));
  }

  dnnl::post_ops conv_post_ops(std::int64_t channels, Program::Buffers& buffers,
                               Program::Constants& constants) const {
    dnnl::post_ops post_ops;
    for (const auto& [node, operand] : step_.post_ops) {
      if (operand >= 0) {
        buffers[DNNL_ARG_ATTR_MULTIPLE_POST_OP(post_ops.len()) | DNNL_ARG_SRC_1] =
            builder_.maps[operand];
        post_ops.append_binary(algorithm::binary_add, builder_.maps[operand].layout);
      } else {
        const auto [kind, alpha, beta] =
            to_eltwise(packed_.graph().nodes()[node].as<op::Activate>().function);
        post_ops.append_eltwise(kind, alpha, beta);
      }
    }
    if (packed_.stored_in_int8(step_.result) != nullptr &&
        !post_ops_commute_with_scaling(packed_.graph(), step_)) {
      // A sub-pixel conv gives the result's channels once for each phase.
      const std::vector<float> phase = rescaling(nullptr);
      std::vector<float> ratios;
      while (std::ssize(ratios) < channels) ratios.insert(ratios.end(), phase.begin(), phase.end());
      append_rescaling(ratios, post_ops, constants);
    }
    return post_ops;
  }

  void add_conv(const op::Conv& conv, const Buffer& in, const Buffer& out) {
    const std::int64_t inputs = in.layout.get_dims()[1];
    const std::int64_t outputs = out.layout.get_dims()[1];
    Program::Buffers buffers = {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}};
    Program::Constants constants;
    dnnl::primitive_attr attributes = Program::attributes();
    attributes.set_post_ops(conv_post_ops(outputs, buffers, constants));

    const auto [side, stride, padding, dilation, ceil] = conv.window;
    Dims kernel = {outputs / conv.groups, inputs / conv.groups, side, side};
    if (conv.groups > 1) kernel.insert(kernel.begin(), conv.groups);
    const dnnl::memory bias = program_.constant(packed_.bias(step_.head));
    constants[DNNL_ARG_BIAS] = bias;
    const std::vector<float>& scales = packed_.scales(step_.head);
    if (!scales.empty()) {
      attributes.set_scales_mask(DNNL_ARG_WEIGHTS, conv.groups > 1 ? 0b11 : 0b1);
      constants[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = program_.constant(scales);
    }
    const dnnl::convolution_forward::primitive_desc description(
        program_.engine(), kInference, algorithm::convolution_direct, in.layout,
        Layout(kernel, scales.empty() ? packed_.float_type() : Type::s8, Tag::any), bias.get_desc(),
        out.layout, square(stride), square(dilation - 1), square(padding), square(padding),
        attributes);
    constants[DNNL_ARG_WEIGHTS] = packed_.kernel(step_.head, description.weights_desc());
    program_.add_call(description, std::move(buffers), std::move(constants));
  }

  const FusedStep& step_;
  PlanBuilder& builder_;
  PackedGraph& packed_;
  Program& program_;
  const Node& node_;
  Size in_size_;
  std::vector<Buffer> inputs_;
  const Buffer& in_;  // The first of those.
  const Buffer& out_;
};

}  // namespace

void lower(const FusedStep& step, PlanBuilder& builder) {
  std::visit(Lowering(step, builder), builder.packed.graph().nodes()[step.head].op);
}

}  // namespace fovea::cpu
