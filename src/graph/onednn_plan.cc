#include "graph/onednn_plan.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <unordered_map>
#include <utility>

#include "core/fail.h"
#include "graph/arena.h"
#include "graph/host_ops.h"

namespace fovea {
namespace {

using dnnl::algorithm;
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
    case Activation::relu:
      break;
  }
  return {algorithm::eltwise_relu};
}

Dims square(int side) { return {side, side}; }

// Scratch memory comes from the caller's workspace, which is what lets threads share a primitive.
dnnl::primitive_attr attributes() {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

}  // namespace

OneDnnNetwork::OneDnnNetwork(const Graph& graph, const Weights& weights, Precision precision)
    : graph_(graph), steps_(fuse(graph)), precision_(precision) {
  for (const FusedStep& step : steps_) {
    const Node& node = graph.nodes()[step.head];
    if (node.op == Op::conv) folded_[step.head] = fold(node, weights);
    if (node.op == Op::deconv) folded_[step.head] = phase_weights(node, weights);
  }
}

dnnl::memory OneDnnNetwork::kernel(NodeId conv, const Layout& layout) {
  const std::scoped_lock lock(mutex_);
  std::vector<dnnl::memory>& known = packed_[conv];
  for (const dnnl::memory& packed : known) {
    if (packed.get_desc() == layout) return packed;
  }
  const Tag tag = layout.get_ndims() == 5 ? Tag::goihw : Tag::oihw;
  dnnl::memory plain({layout.get_dims(), Type::f32, tag}, engine_, folded_.at(conv).kernel.data());
  dnnl::memory packed(layout, engine_);
  dnnl::stream stream(engine_);
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  stream.wait();
  return known.emplace_back(packed);
}

dnnl::memory OneDnnNetwork::bias(NodeId conv) {
  std::vector<float>& values = folded_.at(conv).bias;
  return {{{std::ssize(values)}, Type::f32, Tag::a}, engine_, values.data()};
}

class OneDnnPlan::Builder {
 public:
  Builder(OneDnnPlan& plan, OneDnnNetwork& network, Size input)
      : plan_(plan),
        network_(network),
        graph_(network.graph()),
        type_(network.precision() == Precision::bf16 ? Type::bf16 : Type::f32),
        sizes_(graph_.sizes(input)),
        maps_(sizes_.size()) {}

  void build() {
    std::vector<int> readers(maps_.size());
    for (const FusedStep& step : network_.steps()) {
      for (const NodeId map : reads(step)) ++readers[map];
    }
    plan_.input_ = allocate(Graph::kInput, Type::f32);
    maps_[Graph::kInput] = converted(plan_.input_, Graph::kInput, type_);
    for (const FusedStep& step : network_.steps()) {
      add_step(step);
      for (const NodeId map : reads(step)) {
        if (--readers[map] == 0) arena_.release(maps_[map].offset);
      }
    }
    plan_.output_ = converted(maps_[graph_.output()], graph_.output(), Type::f32);
    plan_.workspace_bytes_ = arena_.size();
  }

 private:
  static std::vector<NodeId> reads(const FusedStep& step) {
    std::vector<NodeId> maps = step.inputs;
    for (const FusedStep::Extra& extra : step.extras) {
      if (extra.operand >= 0) maps.push_back(extra.operand);
    }
    return maps;
  }

  Buffer allocate(Size size, int channels, Type type) {
    const Layout layout({1, channels, size.height, size.width}, type, Tag::nhwc);
    return {layout, arena_.take(layout.get_size())};
  }

  Buffer allocate(NodeId node, Type type) {
    return allocate(sizes_[node], graph_.channels(node), type);
  }

  Buffer converted(const Buffer& from, NodeId node, Type type) {
    if (from.layout.get_data_type() == type) return from;
    Buffer to = allocate(node, type);
    add_copy(from, to);
    arena_.release(from.offset);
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

  // The keys are oneDNN's argument numbers.
  void add_call(const dnnl::primitive_desc_base& description, std::map<int, Buffer> buffers,
                std::unordered_map<int, dnnl::memory> constants = {}) {
    const Layout scratchpad = description.scratchpad_desc();
    const std::size_t offset = arena_.take(scratchpad.get_size());
    arena_.release(offset);
    buffers[DNNL_ARG_SCRATCHPAD] = {scratchpad, offset};
    plan_.calls_.emplace_back([primitive = dnnl::primitive(description.get()),
                               engine = plan_.engine_, buffers = std::move(buffers),
                               constants = std::move(constants)](std::byte* workspace,
                                                                 dnnl::stream& stream) {
      std::unordered_map<int, dnnl::memory> arguments = constants;
      for (const auto& [number, buffer] : buffers) {
        arguments.emplace(number, dnnl::memory(buffer.layout, engine, workspace + buffer.offset));
      }
      primitive.execute(stream, arguments);
    });
  }

  // Calls op(inputs, output), with views whose values are `Value`s.
  template <typename Value, typename Op>
  void add_host_call(const std::vector<Buffer>& inputs, const Buffer& output, Op op) {
    plan_.calls_.emplace_back([inputs, output, op](std::byte* workspace, dnnl::stream& stream) {
      const auto view = [workspace](const Buffer& buffer) {
        const Dims dims = buffer.layout.get_dims();
        return MapView<Value>{reinterpret_cast<Value*>(workspace + buffer.offset),
                              {static_cast<int>(dims[3]), static_cast<int>(dims[2])},
                              static_cast<int>(dims[1])};
      };
      std::vector<MapView<Value>> views;
      std::ranges::transform(inputs, std::back_inserter(views), view);
      stream.wait();
      op(std::span<const MapView<Value>>(views), view(output));
    });
  }

  template <typename Op>
  void add_move(const std::vector<Buffer>& inputs, const Buffer& output, Op op) {
    type_ == Type::bf16 ? add_host_call<std::uint16_t>(inputs, output, op)
                        : add_host_call<float>(inputs, output, op);
  }

  void add_copy(const Buffer& from, const Buffer& to) {
    const dnnl::engine& engine = plan_.engine_;
    add_call(dnnl::reorder::primitive_desc(engine, from.layout, engine, to.layout, attributes()),
             {{DNNL_ARG_SRC, from}, {DNNL_ARG_DST, to}});
  }

  void add_step(const FusedStep& step) {
    const Node& node = graph_.nodes()[step.head];
    if (node.op == Op::mean) {
      add_mean(step);
      return;
    }
    const Type type = holds_logits(step) ? Type::f32 : type_;
    const Buffer& out = maps_[step.result] = allocate(step.result, type);
    std::vector<Buffer> inputs;
    inputs.reserve(step.inputs.size());
    for (const NodeId input : step.inputs) inputs.push_back(maps_[input]);
    const Buffer& in = inputs.front();
    const std::map<int, Buffer> in_and_out = {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}};
    const dnnl::engine& engine = plan_.engine_;

    switch (node.op) {
      case Op::conv:
        add_conv(step, node, in, out);
        break;
      case Op::deconv:
        add_deconv(step, in, out);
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
        add_call(dnnl::eltwise_forward::primitive_desc(engine, kInference, kind, in.layout,
                                                       out.layout, alpha, beta, attributes()),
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
        add_call(dnnl::lrn_forward::primitive_desc(
                     engine, kInference, algorithm::lrn_across_channels, in.layout, out.layout,
                     ResponseNorm::kChannels, ResponseNorm::kAlpha, ResponseNorm::kBeta, 1,
                     attributes()),
                 in_and_out);
        break;
      case Op::global_mean: {
        const Size size = sizes_[step.inputs.front()];
        add_call(dnnl::pooling_forward::primitive_desc(
                     engine, kInference, algorithm::pooling_avg_include_padding, in.layout,
                     out.layout, square(1), {size.height, size.width}, square(0), square(0),
                     square(0), attributes()),
                 in_and_out);
        break;
      }
      case Op::add:
      case Op::gate: {
        const Buffer& other = inputs.back();
        const algorithm kind = node.op == Op::add ? algorithm::binary_add : algorithm::binary_mul;
        add_call(dnnl::binary::primitive_desc(engine, kind, in.layout, other.layout, out.layout,
                                              attributes()),
                 {{DNNL_ARG_SRC_0, in}, {DNNL_ARG_SRC_1, other}, {DNNL_ARG_DST, out}});
        break;
      }
      case Op::resize_like:
        add_call(dnnl::resampling_forward::primitive_desc(engine, kInference,
                                                          algorithm::resampling_linear, in.layout,
                                                          out.layout, attributes()),
                 in_and_out);
        break;
      case Op::dropout:
      case Op::input:
      case Op::mean:
        add_copy(in, out);
        break;
    }
  }

  void add_pool(const FusedStep& step, const Buffer& in, const Buffer& out) {
    const Window window = graph_.nodes()[step.head].window;
    if (window.dilation > 1) {
      add_move({in}, out, [window](auto from, auto to) { max_pool(from[0], window, to); });
      return;
    }
    const Size size = sizes_[step.inputs.front()];
    const auto after = [window](int length, int windows) {
      return window.ceil ? (windows - 1) * window.stride + window.kernel - length : window.padding;
    };
    add_call(dnnl::pooling_forward::primitive_desc(
                 plan_.engine_, kInference, algorithm::pooling_max, in.layout, out.layout,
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
      add_copy(part, copies.emplace_back(allocate(input, Type::f32)));
      part = copies.back();
    }
    const Buffer mean = allocate(step.result, Type::f32);
    add_host_call<float>(parts, mean, average);
    for (const Buffer& copy : copies) arena_.release(copy.offset);
    maps_[step.result] =
        step.result == graph_.output() ? mean : converted(mean, step.result, type_);
  }

  void add_deconv(const FusedStep& step, const Buffer& in, const Buffer& out) {
    const Node& deconv = graph_.nodes()[step.head];
    const Node conv = phase_conv(deconv);
    const auto [width, height] = sizes_[step.inputs.front()];
    const int more = conv.window.padding;
    const Buffer phases = allocate({width + more, height + more}, conv.channels, type_);
    add_conv(step, conv, in, phases);
    add_move({phases}, out,
             [window = deconv.window](auto from, auto to) { spread_phases(from[0], window, to); });
    arena_.release(phases.offset);
  }

  void add_conv(const FusedStep& step, const Node& conv, const Buffer& in, const Buffer& out) {
    std::map<int, Buffer> buffers = {{DNNL_ARG_SRC, in}, {DNNL_ARG_DST, out}};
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
    dnnl::primitive_attr with_extras = attributes();
    with_extras.set_post_ops(extras);

    const auto [side, stride, padding, dilation, ceil] = conv.window;
    Dims kernel = {conv.channels / conv.groups, graph_.channels(conv.inputs[0]) / conv.groups, side,
                   side};
    if (conv.groups > 1) kernel.insert(kernel.begin(), conv.groups);
    const dnnl::memory bias = network_.bias(step.head);
    const dnnl::convolution_forward::primitive_desc description(
        plan_.engine_, kInference, algorithm::convolution_direct, in.layout,
        Layout(kernel, type_, Tag::any), bias.get_desc(), out.layout, square(stride),
        square(dilation - 1), square(padding), square(padding), with_extras);
    add_call(description, std::move(buffers),
             {{DNNL_ARG_WEIGHTS, network_.kernel(step.head, description.weights_desc())},
              {DNNL_ARG_BIAS, bias}});
  }

  OneDnnPlan& plan_;
  OneDnnNetwork& network_;
  const Graph& graph_;
  Type type_;
  std::vector<Size> sizes_;
  std::vector<Buffer> maps_;  // By node.
  Arena arena_;
};

OneDnnPlan::OneDnnPlan(OneDnnNetwork& network, Size input) : engine_(network.engine()) {
  Builder(*this, network, input).build();
}

Tensor OneDnnPlan::run(std::span<const float> input, std::vector<std::byte>& workspace) const {
  if (input.size_bytes() != input_.layout.get_size()) {
    fail(ErrorCode::invalid_argument, "the network's input does not match its size");
  }
  std::size_t room = workspace_bytes_ + Arena::kAlignment;
  if (workspace.size() < room) workspace = std::vector<std::byte>(room);
  void* start = workspace.data();
  auto* base =
      static_cast<std::byte*>(std::align(Arena::kAlignment, workspace_bytes_, start, room));
  std::memcpy(base + input_.offset, input.data(), input.size_bytes());

  dnnl::stream stream(engine_);
  for (const Call& call : calls_) call(base, stream);
  stream.wait();

  const Dims dims = output_.layout.get_dims();
  Tensor output{{dims[2], dims[3], dims[1]}, std::vector<float>(element_count(dims))};
  std::memcpy(output.values.data(), base + output_.offset, output_.layout.get_size());
  return output;
}

}  // namespace fovea
