// Oquab et al. 2023, "DINOv2": the small vision transformer, with the names of Hugging Face's.

#include <string>

#include "networks/backbone.h"

namespace fovea {
namespace {

constexpr int kWidth = 384;
constexpr int kHeads = 6;
constexpr int kEmbeddedSide = 37;

NodeId self_attention(Graph& g, const std::string& block, NodeId x) {
  const NodeId normal = g.layer_norm(block + "norm1", x);
  const auto project = [&](const char* name) {
    return g.conv(block + "attention.attention." + name, normal, {.channels = kWidth});
  };
  const NodeId queries = project("query");
  const NodeId keys = project("key");
  const NodeId mixed = g.apply(op::Attention{kHeads}, {queries, keys, project("value")});
  return g.conv(block + "attention.output.dense", mixed,
                {.channels = kWidth, .layer_scale = block + "layer_scale1.lambda1"});
}

NodeId mlp(Graph& g, const std::string& block, NodeId x) {
  x = g.conv(block + "mlp.fc1", g.layer_norm(block + "norm2", x), {.channels = 4 * kWidth});
  return g.conv(block + "mlp.fc2", g.activate(Activation::gelu, x),
                {.channels = kWidth, .layer_scale = block + "layer_scale2.lambda1"});
}

}  // namespace

std::vector<NodeId> dinov2_small(Graph& g, NodeId picture, const std::vector<int>& blocks) {
  const NodeId patches =
      g.conv(in_backbone("embeddings.patch_embeddings.projection"), picture,
             {.channels = kWidth, .kernel = kDinoPatch, .stride = kDinoPatch, .padding = 0});
  NodeId x = g.apply(op::ToTokens{kEmbeddedSide}, {patches}, in_backbone("embeddings"));
  std::vector<NodeId> maps;
  for (int next = 0; const int wanted : blocks) {
    for (; next <= wanted; ++next) {
      const std::string block = in_backbone("encoder.layer.", std::to_string(next), ".");
      x = g.add(self_attention(g, block, x), x);
      x = g.add(mlp(g, block, x), x);
    }
    maps.push_back(g.apply(op::FromTokens{}, {x, patches}));
  }
  return maps;
}

}  // namespace fovea
