#include "backends/cpu/plan.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <utility>

#include "backends/cpu/host_ops.h"

namespace fovea {
namespace {

using dnnl::algorithm;
using Buffer = OneDnnProgram::Buffer;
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

Eltwise eltwise(Activation activation) {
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

dnnl::primitive_attr attributes() { return OneDnnProgram::attributes(); }

Type type_of(const Int8Map& map) { return map.is_signed ? Type::s8 : Type::u8; }

}  // namespace

class OneDnnPlan::Builder {
 public:
  Builder(OneDnnPlan& plan, OneDnnNetwork& network, Size input)
      : plan_(plan),
        program_(plan.program_),
        network_(network),
        graph_(network.graph()),
        type_(network.float_type()),
        sizes_(graph_.sizes(input)),
        maps_(sizes_.size()) {}

  void build() {
    std::vector<int> readers(maps_.size());
    for (const FusedStep& step : network_.steps()) {
      for (const NodeId map : reads(step)) ++readers[map];
    }
    plan_.input_ = allocate(Graph::kInput, Type::f32);
    const auto is_int8_conv_or_blind = [&](const FusedStep& step) {
      const std::vector<NodeId> maps = reads(step);
      const bool quantises =
          network_.int8_map(Graph::kInput) != nullptr && graph_.nodes()[step.head].has_kernel();
      return std::ranges::count(std::span(maps).subspan(quantises ? 1 : 0), Graph::kInput) == 0;
    };
    const bool stays = std::ranges::all_of(network_.steps(), is_int8_conv_or_blind);
    maps_[Graph::kInput] = converted(plan_.input_, Graph::kInput, stays ? Type::f32 : type_);
    for (const FusedStep& step : network_.steps()) {
      add_step(step);
      for (const NodeId map : reads(step)) {
        if (--readers[map] > 0) continue;
        program_.release(maps_[map]);
        if (copies_.contains(map)) program_.release(copies_[map]);
      }
    }
    plan_.output_ = converted(maps_[graph_.output()], graph_.output(), Type::f32);
  }

 private:
  Buffer allocate(Size size, int channels, Type type) {
    return program_.allocate({{1, channels, size.height, size.width}, type, Tag::nhwc});
  }

  Buffer allocate(NodeId node, Type type) {
    return allocate(sizes_[node], graph_.channels(node), type);
  }

  Buffer converted(const Buffer& from, NodeId node, Type type) {
    if (from.layout.get_data_type() == type) return from;
    Buffer to = allocate(node, type);
    program_.add_copy(from, to);
    program_.release(from);
    return to;
  }

  // Logits are not rounded to bf16: its 8 bits would show as terraces in a density.
  [[nodiscard]] bool holds_logits(const FusedStep& step) const {
    const auto is_averaged = [&](const FusedStep& reader) {
      return graph_.nodes()[reader.head].op == Op::mean ||
             std::ranges::count(reads(reader), step.result) == 0;
    };
    return graph_.nodes()[step.head].op == Op::conv &&
           std::ranges::all_of(network_.steps(), is_averaged);
  }

  template <typename Op>
  void add_move(const std::vector<Buffer>& inputs, const Buffer& output, const Op& op) {
    type_ == Type::bf16 ? program_.add_host_call<std::uint16_t>(inputs, output, op)
                        : program_.add_host_call<float>(inputs, output, op);
  }

  // The same for an op that keeps its input's units, and so may be on maps in int8.
  template <typename Op>
  void add_move_or_int8(const std::vector<Buffer>& inputs, const Buffer& output, const Op& op) {
    const Type type = output.layout.get_data_type();
    if (type == Type::s8) {
      program_.add_host_call<std::int8_t>(inputs, output, op);
    } else if (type == Type::u8) {
      program_.add_host_call<std::uint8_t>(inputs, output, op);
    } else {
      add_move(inputs, output, op);
    }
  }

  [[nodiscard]] Type result_type(const FusedStep& step) const {
    if (const Int8Map* int8 = network_.stored_map(step.result)) return type_of(*int8);
    return holds_logits(step) ? Type::f32 : type_;
  }

  // What each channel's values must be multiplied by to go from one map to another.
  [[nodiscard]] std::vector<float> unit_ratios(const Int8Map* from, NodeId to) const {
    std::vector<float> ratios =
        from != nullptr ? from->units : std::vector<float>(graph_.channels(to), 1);
    if (const Int8Map* stored = network_.stored_map(to)) {
      std::ranges::transform(ratios, stored->units, ratios.begin(), std::divides());
    }
    return ratios;
  }

  void append_scaling(dnnl::post_ops& extras, const std::vector<float>& ratios,
                      OneDnnProgram::Constants& constants) const {
    const Layout per_channel({1, std::ssize(ratios), 1, 1}, Type::f32, Tag::nhwc);
    constants[DNNL_ARG_ATTR_MULTIPLE_POST_OP(extras.len()) | DNNL_ARG_SRC_1] =
        program_.constant(ratios);
    extras.append_binary(algorithm::binary_mul, per_channel);
  }

  // A map as its convs read it. In int8, that may be a copy, which they share.
  const Buffer& for_convs(NodeId map) {
    const Int8Map* int8 = network_.int8_map(map);
    if (int8 == nullptr || int8->is_stored) return maps_[map];
    if (copies_.contains(map)) return copies_[map];
    const Buffer& copy = copies_[map] = allocate(map, type_of(*int8));
    dnnl::primitive_attr scaled = attributes();
    scaled.set_scales_mask(DNNL_ARG_DST, 1U << 1U);
    const dnnl::engine& engine = program_.engine();
    program_.add_call(
        dnnl::reorder::primitive_desc(engine, maps_[map].layout, engine, copy.layout, scaled),
        {{DNNL_ARG_SRC, maps_[map]}, {DNNL_ARG_DST, copy}},
        {{DNNL_ARG_ATTR_SCALES | DNNL_ARG_DST, program_.constant(int8->units)}});
    return copy;
  }

  void add_step(const FusedStep& step) {
    const Node& node = graph_.nodes()[step.head];
    if (node.op == Op::mean) {
      add_mean(step);
      return;
    }
    const Buffer& out = maps_[step.result] = allocate(step.result, result_type(step));
    std::vector<Buffer> inputs;
    inputs.reserve(step.inputs.size());
    for (const NodeId input : step.inputs) inputs.push_back(maps_[input]);
    const Buffer& in = inputs.front();
    const OneDnnProgram::Buffers in_and_out = {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}};
    const dnnl::engine& engine = program_.engine();

    switch (node.op) {
      case Op::conv:
        add_conv(step, node, for_convs(step.inputs.front()), out);
        break;
      case Op::deconv:
        add_deconv(step, for_convs(step.inputs.front()), out);
        break;
      case Op::unpool:
        add_move(inputs, out, [side = node.window.kernel](auto from, auto to) {
          unpool(from[0], from[1], side, to);
        });
        break;
      case Op::concat:
        add_move(inputs, out, [](auto from, auto to) { concatenate(from, to); });
        break;
      case Op::activation: {
        const auto [kind, alpha, beta] = eltwise(node.activation);
        program_.add_call(
            dnnl::eltwise_forward::primitive_desc(engine, kInference, kind, in.layout, out.layout,
                                                  alpha, beta, attributes()),
            in_and_out);
        break;
      }
      case Op::max_pool:
        add_pool(step, in, out);
        break;
      case Op::maxout:
        add_move(inputs, out, [](auto from, auto to) { maxout(from[0], to); });
        break;
      case Op::unflatten:
        add_move(inputs, out, [side = node.side](auto from, auto to) {
          spread_phases(from[0], {side, side}, to);
        });
        break;
      case Op::crop:
        add_move(inputs, out, [left = node.left](auto from, auto to) { crop(from[0], left, to); });
        break;
      case Op::response_norm:
        program_.add_call(dnnl::lrn_forward::primitive_desc(
                              engine, kInference, algorithm::lrn_across_channels, in.layout,
                              out.layout, ResponseNorm::kChannels, ResponseNorm::kAlpha,
                              ResponseNorm::kBeta, 1, attributes()),
                          in_and_out);
        break;
      case Op::global_mean:
        add_global_mean(step, in, out);
        break;
      case Op::add:
      case Op::gate:
        add_binary(step, in, inputs.back(), out);
        break;
      case Op::tokens:
        add_tokens(step, in, out);
        break;
      case Op::cells:
        add_move(inputs, out, [](auto from, auto to) {
          std::copy(from[0].at(1, 0), from[0].at(0, 1), to.values);
        });
        break;
      case Op::layer_norm:
        add_layer_norm(step, in, out);
        break;
      case Op::attention:
        add_attention(program_, inputs, node.groups, out);
        break;
      case Op::shrink:
      case Op::resize_like:
        program_.add_call(dnnl::resampling_forward::primitive_desc(
                              engine, kInference, algorithm::resampling_linear, in.layout,
                              out.layout, attributes()),
                          in_and_out);
        break;
      case Op::dropout:
      case Op::input:
      case Op::mean:
        program_.add_copy(in, out);
        break;
    }
  }

  void add_global_mean(const FusedStep& step, const Buffer& in, const Buffer& out) {
    if (const Int8Map* int8 = network_.stored_map(step.inputs.front())) {
      const Buffer means = allocate(step.result, Type::f32);
      const auto op = [units = int8->units](auto from, auto to) {
        channel_means(from[0], units, to);
      };
      int8->is_signed ? program_.add_host_call<std::int8_t, float>({in}, means, op)
                      : program_.add_host_call<std::uint8_t, float>({in}, means, op);
      program_.add_copy(means, out);
      program_.release(means);
      return;
    }
    const Size size = sizes_[step.inputs.front()];
    program_.add_call(dnnl::pooling_forward::primitive_desc(
                          program_.engine(), kInference, algorithm::pooling_avg_include_padding,
                          in.layout, out.layout, square(1), {size.height, size.width}, square(0),
                          square(0), square(0), attributes()),
                      {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}});
  }

  void add_binary(const FusedStep& step, const Buffer& in, const Buffer& other, const Buffer& out) {
    const bool is_gate = graph_.nodes()[step.head].op == Op::gate;
    dnnl::post_ops extras;
    OneDnnProgram::Constants constants;
    if (is_gate && network_.precision() == Precision::int8) {
      append_scaling(extras, unit_ratios(network_.stored_map(step.inputs.front()), step.result),
                     constants);
    }
    dnnl::primitive_attr with_extras = attributes();
    with_extras.set_post_ops(extras);
    program_.add_call(
        dnnl::binary::primitive_desc(program_.engine(),
                                     is_gate ? algorithm::binary_mul : algorithm::binary_add,
                                     in.layout, other.layout, out.layout, with_extras),
        {{DNNL_ARG_SRC_0, in}, {DNNL_ARG_SRC_1, other}, {DNNL_ARG_DST, out}}, std::move(constants));
  }

  void add_tokens(const FusedStep& step, const Buffer& in, const Buffer& out) {
    add_move({in}, out, [](auto from, auto to) {
      std::fill_n(to.values, to.channels, 0);
      std::copy(from[0].values, from[0].at(0, from[0].size.height), to.at(1, 0));
    });
    const Tensor embeddings = token_embeddings(graph_.nodes()[step.head], network_.other_weights(),
                                               sizes_[step.inputs.front()]);
    const dnnl::memory added = program_.constant(embeddings.values);
    const Buffer flat{{{std::ssize(embeddings.values)}, type_, Tag::a}, out.offset};
    program_.add_call(
        dnnl::binary::primitive_desc(program_.engine(), algorithm::binary_add, flat.layout,
                                     added.get_desc(), flat.layout, attributes()),
        {{DNNL_ARG_SRC_0, flat}, {DNNL_ARG_DST, flat}}, {{DNNL_ARG_SRC_1, added}});
  }

  void add_layer_norm(const FusedStep& step, const Buffer& in, const Buffer& out) {
    const Node& node = graph_.nodes()[step.head];
    const Layout cells({static_cast<std::int64_t>(sizes_[step.head].area()), node.channels}, type_,
                       Tag::ab);
    const auto own = [&](const char* part) {
      return program_.constant(network_.other_weights().at(node.name + part).values);
    };
    // oneDNN's own operator for joining these flags is taken for a bad cast by the analyser.
    constexpr auto kFlags = static_cast<dnnl::normalization_flags>(  // NOLINT(*EnumCastOutOfRange)
        dnnl_use_scale | dnnl_use_shift);
    program_.add_call(
        dnnl::layer_normalization_forward::primitive_desc(
            program_.engine(), kInference, cells, cells, kLayerNormEpsilon, kFlags, attributes()),
        {{DNNL_ARG_SRC, {cells, in.offset}}, {DNNL_ARG_DST, {cells, out.offset}}},
        {{DNNL_ARG_SCALE, own(".weight")}, {DNNL_ARG_SHIFT, own(".bias")}});
  }

  void add_pool(const FusedStep& step, const Buffer& in, const Buffer& out) {
    const Window window = graph_.nodes()[step.head].window;
    if (window.dilation > 1) {
      add_move_or_int8({in}, out, [window](auto from, auto to) { max_pool(from[0], window, to); });
      return;
    }
    const Size size = sizes_[step.inputs.front()];
    const auto after = [window](int length, int windows) {
      return window.ceil ? (windows - 1) * window.stride + window.kernel - length : window.padding;
    };
    program_.add_call(
        dnnl::pooling_forward::primitive_desc(
            program_.engine(), kInference, algorithm::pooling_max, in.layout, out.layout,
            square(window.stride), square(window.kernel), square(0), square(window.padding),
            {after(size.height, sizes_[step.head].height),
             after(size.width, sizes_[step.head].width)},
            attributes()),
        {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}});
  }

  void add_mean(const FusedStep& step) {
    std::vector<Buffer> parts;
    std::vector<Buffer> copies;
    for (const NodeId input : step.inputs) {
      Buffer& part = parts.emplace_back(maps_[input]);
      if (part.layout.get_data_type() == Type::f32) continue;
      program_.add_copy(part, copies.emplace_back(allocate(input, Type::f32)));
      part = copies.back();
    }
    const Buffer mean = allocate(step.result, Type::f32);
    program_.add_host_call<float>(parts, mean, average);
    for (const Buffer& copy : copies) program_.release(copy);
    maps_[step.result] =
        step.result == graph_.output() ? mean : converted(mean, step.result, type_);
  }

  void add_deconv(const FusedStep& step, const Buffer& in, const Buffer& out) {
    const Node& deconv = graph_.nodes()[step.head];
    const Node conv = phase_conv(deconv);
    const auto [width, height] = sizes_[step.inputs.front()];
    const int more = conv.window.padding;
    const Buffer phases =
        allocate({width + more, height + more}, conv.channels, out.layout.get_data_type());
    add_conv(step, conv, in, phases);
    add_move_or_int8({phases}, out, [window = deconv.window](auto from, auto to) {
      spread_phases(from[0], window, to);
    });
    program_.release(phases);
  }

  void add_conv(const FusedStep& step, const Node& conv, const Buffer& in, const Buffer& out) {
    OneDnnProgram::Buffers buffers = {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}};
    dnnl::post_ops extras;
    for (const auto& [node, operand] : step.extras) {
      if (operand >= 0) {
        buffers[DNNL_ARG_ATTR_MULTIPLE_POST_OP(extras.len()) | DNNL_ARG_SRC_1] = maps_[operand];
        extras.append_binary(algorithm::binary_add, maps_[operand].layout);
      } else {
        const auto [kind, alpha, beta] = eltwise(graph_.nodes()[node].activation);
        extras.append_eltwise(kind, alpha, beta);
      }
    }
    OneDnnProgram::Constants constants;
    if (network_.stored_map(step.result) != nullptr && !extras_keep_units(graph_, step)) {
      // The conv that runs a deconv gives the result's channels once for each phase.
      const std::vector<float> phase = unit_ratios(nullptr, step.result);
      std::vector<float> ratios;
      while (std::ssize(ratios) < conv.channels)
        ratios.insert(ratios.end(), phase.begin(), phase.end());
      append_scaling(extras, ratios, constants);
    }
    dnnl::primitive_attr with_extras = attributes();
    with_extras.set_post_ops(extras);

    const auto [side, stride, padding, dilation, ceil] = conv.window;
    Dims kernel = {conv.channels / conv.groups, graph_.channels(conv.inputs[0]) / conv.groups, side,
                   side};
    if (conv.groups > 1) kernel.insert(kernel.begin(), conv.groups);
    const dnnl::memory bias = program_.constant(network_.bias(step.head));
    constants[DNNL_ARG_BIAS] = bias;
    const std::vector<float>& scales = network_.scales(step.head);
    if (!scales.empty()) {
      with_extras.set_scales_mask(DNNL_ARG_WEIGHTS, conv.groups > 1 ? 0b11 : 0b1);
      constants[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = program_.constant(scales);
    }
    const dnnl::convolution_forward::primitive_desc description(
        program_.engine(), kInference, algorithm::convolution_direct, in.layout,
        Layout(kernel, scales.empty() ? type_ : Type::s8, Tag::any), bias.get_desc(), out.layout,
        square(stride), square(dilation - 1), square(padding), square(padding), with_extras);
    constants[DNNL_ARG_WEIGHTS] = network_.kernel(step.head, description.weights_desc());
    program_.add_call(description, std::move(buffers), std::move(constants));
  }

  OneDnnPlan& plan_;
  OneDnnProgram& program_;
  OneDnnNetwork& network_;
  const Graph& graph_;
  Type type_;
  std::vector<Size> sizes_;
  std::vector<Buffer> maps_;         // By node.
  std::map<NodeId, Buffer> copies_;  // In int8, of the maps that are floats.
};

OneDnnPlan::OneDnnPlan(OneDnnNetwork& network, Size input) : program_(network.engine()) {
  Builder(*this, network, input).build();
}

Tensor OneDnnPlan::run(const std::function<void(std::span<float>)>& write_input,
                       OneDnnProgram::Workspace& workspace) const {
  std::byte* base = program_.prepare(workspace);
  write_input(
      {reinterpret_cast<float*>(base + input_.offset), input_.layout.get_size() / sizeof(float)});
  program_.run(workspace);

  const Dims dims = output_.layout.get_dims();
  Tensor output{{dims[2], dims[3], dims[1]}, std::vector<float>(element_count(dims))};
  std::memcpy(output.values.data(), base + output_.offset, output_.layout.get_size());
  return output;
}

}  // namespace fovea
