#include "train/feature_cache.h"

#include <utility>

#include "backends/cpu/cpu_backend.h"
#include "base/fail.h"
#include "graph/low_rank.h"
#include "model/loaded_network.h"
#include "net/digest.h"

namespace fovea {

namespace fs = std::filesystem;

Model truncate_model(const Model& model, NodeId map) {
  const std::vector<Node>& nodes = model.graph.nodes();
  std::vector<bool> needed(nodes.size());
  needed[map] = true;
  for (NodeId id = map; id > 0; --id) {
    for (const NodeId input : nodes[id].inputs) needed[input] = needed[input] || needed[id];
  }
  Model part{.input = {.mean = model.input.mean, .deviation = model.input.deviation}};
  std::vector<NodeId> renumbered(nodes.size());
  for (NodeId id = 1; id <= map; ++id) {
    if (!needed[id]) continue;
    Node node = nodes[id];
    for (NodeId& input : node.inputs) input = renumbered[input];
    renumbered[id] = part.graph.append(std::move(node));
  }
  for (const Parameter& own : stored_parameters(part.graph, model.weights))
    part.weights[own.name] = model.weights.at(own.name);
  return part;
}

std::string cache_key(const Model& model) {
  Model weights_alone = model;
  weights_alone.provenance = {};
  return sha256_hex(encode_model(weights_alone, Storage::fp32)).substr(0, 16);
}

std::string cache_key(const Rgb& picture) {
  const std::string_view pixels(reinterpret_cast<const char*>(picture.values.data()),
                                picture.values.size());
  return message(sha256_hex(pixels), '-', picture.size, ".safetensors");
}

FeatureSource cached_features(const Network& network, const Weights& weights, TensorCache& cache) {
  const Model whole{.input = network.input, .graph = network.graph, .weights = weights};
  std::vector<std::pair<LoadedNetwork, fs::path>> parts;
  for (const NodeId map : network.features) {
    const Model part = truncate_model(whole, map);
    parts.emplace_back(LoadedNetwork(part, cpu_backend()), cache_key(part) + "-int8");
  }
  return [parts, &cache](const Rgb& picture) {
    const std::string name = cache_key(picture);
    std::vector<Tensor> features;
    features.reserve(parts.size());
    for (const auto& part : parts) {
      Tensor& map = features.emplace_back(cache.get(part.second / name, Storage::int8, [&] {
        Tensor rows = part.first.run(picture, 1);  // Each row gets a scale of its own.
        rows.shape.push_back(1);
        return rows;
      }));
      map.shape = {1, map.shape[0], map.shape[1], map.shape[2]};
    }
    return features;
  };
}

}  // namespace fovea
