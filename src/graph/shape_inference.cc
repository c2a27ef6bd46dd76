#include "graph/shape_inference.h"

#include <algorithm>
#include <cstdint>

#include "base/fail.h"
#include "base/limits.h"
#include "base/overloaded.h"

namespace fovea {
namespace {

constexpr int kMostChannels = 1 << 16;
constexpr int kLargestWindow = 255;
constexpr int kLongestSide = 1 << 16;

bool has_right_arity(const Node& node) {
  const std::size_t count = node.inputs.size();
  if (node.is<op::Input>()) return count == 0;
  if (node.is<op::Concat, op::Mean>()) return count > 0;
  if (node.is<op::Attention>()) return count == 3;
  const bool is_binary =
      node.is<op::Add, op::Gate, op::ResizeLike, op::MaxUnpool, op::FromTokens>();
  return count == (is_binary ? 2U : 1U);
}

bool is_in_range(Window window) {
  const auto [least, most] = std::minmax({window.kernel, window.stride, window.dilation});
  return least >= 1 && most <= kLargestWindow && window.padding >= 0 &&
         window.padding <= window.kernel / 2;
}

bool is_valid(const op::Conv& conv) {
  const Window window = conv.window;
  if (!is_in_range(window) || window.ceil) return false;
  return !conv.transposed || (window.dilation == 1 && window.kernel % window.stride == 0);
}

bool is_valid(const op::MaxPool& pool) {
  const Window window = pool.window;
  if (!is_in_range(window)) return false;
  if (window.ceil)
    return window.padding == 0 && window.dilation == 1 && window.stride <= window.kernel;
  return window.dilation == 1 || window.padding == 0;
}

void check_attributes(const Node& node, int inputs, std::size_t id) {
  const auto require = [id](bool holds, const char* otherwise) {
    require_of_node(id, holds, otherwise);
  };
  const auto require_window = [&](bool holds) {
    require(holds, "has an impossible kernel, stride or padding");
  };
  const auto require_fraction = [&](float rate) {
    require(rate >= 0 && rate < 1, "has a rate outside [0, 1)");
  };
  const auto require_length = [&](int length, int least) {
    require(length >= least && length <= kLongestSide, "has an impossible place or side");
  };
  const auto require_divisor = [&](int groups, int channels) {
    require(groups >= 1 && channels % groups == 0, "has groups that do not divide its channels");
  };
  std::visit(
      Overloaded{[&](const op::Conv& conv) {
                   require_window(is_valid(conv));
                   require_divisor(conv.groups, inputs);
                   require_divisor(conv.groups, node.channels);
                   require(!conv.transposed ||
                               (conv.groups == 1 && conv.norm.empty() && conv.layer_scale.empty()),
                           "is a transposed conv with groups, a batch norm or a scale");
                 },
                 [&](const op::MaxPool& pool) { require_window(is_valid(pool)); },
                 [&](const op::MaxUnpool& unpool) {
                   require_window(is_in_range({.kernel = unpool.kernel}));
                 },
                 [&](const op::Dropout& dropout) { require_fraction(dropout.rate); },
                 [&](const op::Downsample& downsample) { require_fraction(downsample.scale); },
                 [&](const op::DepthToSpace& shuffle) { require_length(shuffle.block, 1); },
                 [&](const op::ToTokens& tokens) { require_length(tokens.embedded_side, 1); },
                 [&](const op::Crop& crop) {
                   require_length(crop.left, 0);
                   require_length(crop.side, 1);
                 },
                 [&](const op::Attention& attention) { require_divisor(attention.heads, inputs); },
                 [&](const op::Postprocess& step) {
                   if (std::holds_alternative<op::MixBiases>(step)) return;
                   require(inputs == (std::holds_alternative<op::LogOdds>(step) ? 2 : 1),
                           "has an impossible width");
                 },
                 [](const auto& /*no attributes*/) {}},
      node.op);
}

// 0 if its input's channels do not suit it.
int count_channels(const Node& node, std::span<const Node> before) {
  if (node.is<op::Input, op::Conv>()) return node.channels;
  if (node.is<op::Postprocess>()) return 1;
  int count = before[node.inputs[0]].channels;
  if (node.is<op::Maxout>()) return count % 2 == 0 ? count / 2 : 0;
  if (node.is<op::DepthToSpace>()) {
    const std::int64_t block = node.as<op::DepthToSpace>().block;
    return count == block * block ? 1 : 0;
  }
  for (const NodeId other : std::span(node.inputs).subspan(1)) {
    if (node.is<op::Concat>()) {
      count = std::min(count + before[other].channels, kMostChannels + 1);
    } else if (!node.is<op::ResizeLike, op::FromTokens>()) {
      require_of_node(before.size(), before[other].channels == count,
                      "joins maps of different widths");
    }
  }
  return count;
}

Size count_positions(Size size, Window window) {
  const auto along = [window](int length) {
    const int room = length + 2 * window.padding - window.extent();
    return room < 0 ? 0 : (room + (window.ceil ? window.stride - 1 : 0)) / window.stride + 1;
  };
  return {along(size.width), along(size.height)};
}

// 0 for a side past any picture's, which a chain of transposed convs could make overflow.
Size transposed_size(Size size, Window window) {
  const auto along = [window](std::int64_t length) {
    const std::int64_t side =
        (length - 1) * window.stride - std::int64_t{2} * window.padding + window.kernel;
    return side <= kLongestSide ? static_cast<int>(side) : 0;
  };
  return {along(size.width), along(size.height)};
}

Size apply_to_size(const Node& node, std::span<const Size> before) {
  const auto require = [id = before.size()](bool holds, const char* otherwise) {
    require_of_node(id, holds, otherwise);
  };
  const Size first = before[node.inputs.front()];
  const Size second = before[node.inputs.back()];
  return std::visit(
      Overloaded{[&](const op::Conv& conv) {
                   return conv.transposed ? transposed_size(first, conv.window)
                                          : count_positions(first, conv.window);
                 },
                 [&](const op::MaxPool& pool) { return count_positions(first, pool.window); },
                 [&](const op::MaxUnpool& unpool) {
                   require(count_positions(second, {unpool.kernel, unpool.kernel}) == first,
                           "unpools a map of another size than the pool's");
                   return second;
                 },
                 [&](const op::GlobalAveragePool&) { return Size{1, 1}; },
                 [&](const op::Gate&) {
                   require(second.area() == 1, "has scales that are not 1x1");
                   return first;
                 },
                 [&](const op::ResizeLike&) { return second; },
                 [&](const op::Downsample& downsample) { return downsample.output_size(first); },
                 [&](const op::DepthToSpace& shuffle) {
                   return transposed_size(first, {shuffle.block, shuffle.block});
                 },
                 [&](const op::Crop& crop) {
                   require(crop.left + crop.side <= first.width && crop.side <= first.height,
                           "crops more than its input holds");
                   return Size{crop.side, crop.side};
                 },
                 [&](const op::ToTokens&) {
                   require(first.area() < kLongestSide, "has too many tokens");
                   return Size{static_cast<int>(first.area()) + 1, 1};
                 },
                 [&](const op::FromTokens&) {
                   require(first.area() == second.area() + 1,
                           "has another number of tokens than of cells");
                   return second;
                 },
                 [&](const op::Postprocess& step) {
                   const auto* upsample = std::get_if<op::Upsample>(&step);
                   const int factor = upsample != nullptr ? upsample->factor : 1;
                   return Size{factor * first.width, factor * first.height};
                 },
                 [&](const auto& /*elementwise*/) {
                   for (const NodeId other : node.inputs)
                     require(before[other] == first, "joins maps of different sizes");
                   return first;
                 }},
      node.op);
}

}  // namespace

void require_of_node(std::size_t id, bool holds, const char* otherwise) {
  if (!holds) fail(ErrorCode::invalid_argument, "node ", id, " of the graph ", otherwise);
}

int infer_channels(const Node& node, std::span<const Node> before) {
  const std::size_t id = before.size();
  require_of_node(id, has_right_arity(node), "has the wrong number of inputs");
  for (const NodeId input : node.inputs)
    require_of_node(id, input >= 0 && input < std::ssize(before),
                    "reads a node that does not come before it");
  if (!node.inputs.empty()) check_attributes(node, before[node.inputs[0]].channels, id);
  const int channels = count_channels(node, before);
  require_of_node(id, channels >= 1 && channels <= kMostChannels, "has an impossible width");
  return channels;
}

Size infer_size(const Node& node, std::span<const Size> before, Size graph_input) {
  const Size size = node.is<op::Input>() ? graph_input : apply_to_size(node, before);
  require_of_node(before.size(), size.width > 0 && size.height > 0, "has too small an input");
  require_of_node(before.size(), size.area() * node.channels <= limits::kMapValues,
                  "is over the limit of 2^30 values");
  return size;
}

}  // namespace fovea
