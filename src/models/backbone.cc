#include "models/backbone.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "core/fail.h"
#include "graph/safetensors.h"

namespace fovea {

Features add_backbone(Graph& g, const std::string& name) {
  const std::map<std::string, Features (*)(Graph&)> known = {
      {"mobilenetv3_large_100", mobilenet_v3_large},
      {"resnet18", resnet18},
      {"resnet50", resnet50},
  };
  if (!known.contains(name)) {
    fail(ErrorCode::invalid_argument, "there is no backbone \"", name, "\". Give one of ",
         comma_separated(std::views::keys(known)));
  }
  return known.at(name)(g);
}

void load_backbone(const Graph& g, std::string_view checkpoint, const std::string& name,
                   Weights& weights) {
  const auto is_in_backbone = [](const Node& node) {
    return node.name.starts_with(kBackbonePrefix);
  };
  if (std::ranges::none_of(g.nodes(), is_in_backbone)) {
    fail(ErrorCode::invalid_argument, name,
         ": this network has no pretrained layers. Leave it out.");
  }
  try {
    const Weights stored = decode_safetensors(checkpoint).tensors;
    for (const Parameter& parameter : g.parameters()) {
      if (!parameter.name.starts_with(kBackbonePrefix)) continue;
      weights[parameter.name] =
          find_weight(stored, parameter.name.substr(kBackbonePrefix.size()), parameter.shape);
    }
  } catch (const Error& error) {
    fail(error.code(), name, ": ", error.what(),
         ". Give the safetensors of the recipe's backbone, as docs/training.md names them.");
  }
}

}  // namespace fovea
