// Pan et al. 2016, "Shallow and deep convolutional networks for saliency prediction", as its
// released definition has it. The paper takes the first three convs from VGG_CNN_M, so those are
// the backbone. An output of 0 stands for black, where theirs is mid-grey: the transposed conv sees
// zeros past the edge, which would give every map a light rim.

#include "networks/backbone.h"
#include "networks/published.h"

namespace fovea {

Network deepnet() {
  constexpr Window kPool = {.kernel = 3, .stride = 2, .ceil = true};
  Graph g;
  NodeId x = g.relu(g.conv(in_backbone("conv1"), Graph::kInput, {.channels = 96, .kernel = 7}));
  x = g.max_pool(g.apply(op::LocalResponseNorm{}, {x}), kPool);
  x = g.max_pool(g.relu(g.conv(in_backbone("conv2"), x, {.channels = 256, .kernel = 5})), kPool);
  x = g.relu(g.conv(in_backbone("conv3"), x, {.channels = 512, .kernel = 3}));
  x = g.relu(g.conv("decoder.conv4", x, {.channels = 512, .kernel = 5}));
  x = g.relu(g.conv("decoder.conv5", x, {.channels = 512, .kernel = 5}));
  x = g.relu(g.conv("decoder.conv6", x, {.channels = 256, .kernel = 7}));
  x = g.relu(g.conv("decoder.conv7", x, {.channels = 128, .kernel = 11}));
  x = g.relu(g.conv("decoder.conv8", x, {.channels = 32, .kernel = 11}));
  x = g.conv("decoder.conv9", x, {.channels = 1, .kernel = 13});
  g.conv_transpose("decoder.up", x, 1, {8, 4, 2}, /*bias=*/false);
  return {.graph = g,
          .input = {.fixed = Size{320, 240},
                    .mean = {118.0F / 255, 110.0F / 255, 100.0F / 255},
                    .deviation = {0.5F, 0.5F, 0.5F}},
          .output = {.kind = OutputKind::clipped, .blur = 0.5, .refine = 2},
          .initialisation = Network::Initialisation{.bilinear_upsampling = true}};
}

}  // namespace fovea
