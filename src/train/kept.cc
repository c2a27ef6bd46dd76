#include "train/kept.h"

#include <functional>
#include <memory>
#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "models/registry.h"
#include "net/digest.h"
#include "predict/loaded_network.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

std::string name_for(const Rgb& picture) {
  const std::string_view pixels(reinterpret_cast<const char*>(picture.values.data()),
                                picture.values.size());
  return message(sha256_of(pixels), '-', picture.size, ".safetensors");
}

// `compute` gives four dimensions, which are kept in 16 bits. The result is always read back, so
// that the first run and the later ones learn from the same values.
Tensor kept(const fs::path& file, const std::function<Tensor()>& compute) {
  try {
    return std::move(decode_safetensors(read_file(file)).tensors.at("values"));
  } catch (const Error&) {  // It is missing or damaged.
    const std::string bytes = encode_safetensors({{}, {{"values", compute()}}}, Storage::fp16);
    write_file(file, bytes);
    return std::move(decode_safetensors(bytes).tensors.at("values"));
  }
}

// Only what `map` depends on, so that its hash is the same whatever reads it.
Model part_up_to(NodeId map, const Network& network, const Weights& weights) {
  const std::vector<Node>& nodes = network.graph.nodes();
  std::vector<bool> needed(nodes.size());
  needed[map] = true;
  for (NodeId id = map; id > 0; --id) {
    for (const NodeId input : nodes[id].inputs) needed[input] = needed[input] || needed[id];
  }
  Model part{.input = {.mean = network.input.mean, .deviation = network.input.deviation}};
  std::vector<NodeId> renumbered(nodes.size());
  for (NodeId id = 1; id <= map; ++id) {
    if (!needed[id]) continue;
    Node node = nodes[id];
    for (NodeId& input : node.inputs) input = renumbered[input];
    renumbered[id] = part.graph.append(std::move(node));
  }
  for (const Parameter& own : part.graph.parameters())
    part.weights[own.name] = weights.at(own.name);
  return part;
}

fs::path folder_for(const Model& model, const fs::path& folder) {
  return folder / sha256_of(encode_model(model, Storage::fp32)).substr(0, 16);
}

}  // namespace

FeatureSource kept_features(const Network& network, const Weights& weights,
                            const fs::path& folder) {
  std::vector<std::pair<LoadedNetwork, fs::path>> parts;
  for (const NodeId map : network.features) {
    const Model part = part_up_to(map, network, weights);
    parts.emplace_back(LoadedNetwork(part, Precision::automatic), folder_for(part, folder));
  }
  return [parts](const Rgb& picture) {
    const std::string name = name_for(picture);
    std::vector<Tensor> features;
    features.reserve(parts.size());
    for (const auto& part : parts) {
      features.push_back(kept(part.second / name, [&] {
        Tensor map = part.first.run(picture, 1);
        map.shape.insert(map.shape.begin(), 1);
        return map;
      }));
    }
    return features;
  };
}

void appoint_teacher(const std::string& model, std::vector<GazeSet>& sets, const fs::path& folder) {
  const Model loaded = load_model(model);
  if (!loaded.gives_densities()) {
    fail(ErrorCode::invalid_argument, model,
         ": gives no densities, so it cannot teach. Give best, or a model like it.");
  }
  const auto label = std::make_shared<std::function<Map(const Example&)>>(
      [network = LoadedNetwork(loaded, Precision::automatic), input = loaded.input,
       output = loaded.output, own = folder_for(loaded, folder)](const Example& example) {
        // A thumbnail names the picture as well as all of its pixels would, in less time.
        const Tensor logits = kept(own / name_for(example.picture({64, 48})), [&] {
          Tensor made = network.logits(example.picture(input.size_for(example.size)), 1);
          made.shape.push_back(1);
          return made;
        });
        OutputStage coarse = output;
        coarse.refine = 2;
        return coarse.density(to_map(logits));
      });
  for (GazeSet& set : sets) {
    for (Example& example : set.examples) {
      example.lesson = [label, shown = Example{.size = example.size, .picture = example.picture}] {
        return (*label)(shown);
      };
    }
  }
}

}  // namespace fovea
