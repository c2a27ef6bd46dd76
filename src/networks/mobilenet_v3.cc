// Howard et al. 2019, "Searching for MobileNetV3": the large network, up to its global pool.

#include <initializer_list>
#include <string>

#include "networks/backbone.h"

namespace fovea {
namespace {

struct Block {
  int kernel;
  int stride;
  int expanded;
  int squeezed;  // 0 for a block with no squeeze-and-excite.
  int channels;
};

NodeId depthwise(Graph& g, const std::string& block, const char* norm, NodeId x, int kernel,
                 int stride) {
  const int width = g.channels(x);
  return g.conv(block + "conv_dw", x,
                {.channels = width,
                 .kernel = kernel,
                 .stride = stride,
                 .groups = width,
                 .norm = block + norm});
}

NodeId squeeze_and_excite(Graph& g, const std::string& block, NodeId x, int squeezed) {
  NodeId s = g.relu(g.conv(block + "se.conv_reduce", g.apply(op::GlobalAveragePool{}, {x}),
                           {.channels = squeezed}));
  s = g.conv(block + "se.conv_expand", s, {.channels = g.channels(x)});
  return g.apply(op::Gate{}, {x, g.activate(Activation::hard_sigmoid, s)});
}

NodeId stage(Graph& g, int number, NodeId x, Activation f, std::initializer_list<Block> blocks) {
  int index = 0;
  for (const auto& [kernel, stride, expanded, squeezed, channels] : blocks) {
    const std::string block =
        in_backbone("blocks.", std::to_string(number), ".", std::to_string(index++), ".");
    NodeId y = g.conv(block + "conv_pw", x, {.channels = expanded, .norm = block + "bn1"});
    y = g.activate(f, depthwise(g, block, "bn2", g.activate(f, y), kernel, stride));
    if (squeezed > 0) y = squeeze_and_excite(g, block, y, squeezed);
    y = g.conv(block + "conv_pwl", y, {.channels = channels, .norm = block + "bn3"});
    x = stride == 1 && channels == g.channels(x) ? g.add(y, x) : y;
  }
  return x;
}

constexpr Activation kRelu = Activation::relu;
constexpr Activation kSwish = Activation::hard_swish;

Features up_to_stride32(Graph& g, std::initializer_list<Block> last_stage) {
  NodeId x = g.conv(in_backbone("conv_stem"), Graph::kInput,
                    {.channels = 16, .kernel = 3, .stride = 2, .norm = in_backbone("bn1")});
  x = g.activate(kSwish, x);
  const std::string first = in_backbone("blocks.0.0.");
  const NodeId y = g.relu(depthwise(g, first, "bn1", x, 3, 1));
  x = g.add(g.conv(first + "conv_pw", y, {.channels = 16, .norm = first + "bn2"}), x);

  Features out;
  x = stage(g, 1, x, kRelu, {{3, 2, 64, 0, 24}, {3, 1, 72, 0, 24}});
  out.stride8 = x =
      stage(g, 2, x, kRelu, {{5, 2, 72, 24, 40}, {5, 1, 120, 32, 40}, {5, 1, 120, 32, 40}});
  x = stage(g, 3, x, kSwish,
            {{3, 2, 240, 0, 80}, {3, 1, 200, 0, 80}, {3, 1, 184, 0, 80}, {3, 1, 184, 0, 80}});
  out.stride16 = x = stage(g, 4, x, kSwish, {{3, 1, 480, 120, 112}, {3, 1, 672, 168, 112}});
  out.stride32 = stage(g, 5, x, kSwish, last_stage);
  return out;
}

constexpr Block kHalving = {5, 2, 672, 168, 160};
constexpr Block kLast = {5, 1, 960, 240, 160};

}  // namespace

Features mobilenet_v3_large_cut(Graph& g) { return up_to_stride32(g, {kHalving, kLast}); }

Features mobilenet_v3_large(Graph& g) {
  Features out = up_to_stride32(g, {kHalving, kLast, kLast});
  const NodeId x = g.conv(in_backbone("blocks.6.0.conv"), out.stride32,
                          {.channels = 960, .norm = in_backbone("blocks.6.0.bn1")});
  out.stride32 = g.activate(kSwish, x);
  return out;
}

}  // namespace fovea
