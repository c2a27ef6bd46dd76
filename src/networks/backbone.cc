#include "networks/backbone.h"

#include <algorithm>
#include <limits>
#include <map>
#include <ranges>
#include <regex>
#include <utility>

#include "base/fail.h"
#include "io/safetensors.h"

namespace fovea {

Features add_backbone(Graph& g, const std::string& name) {
  const std::map<std::string, Features (*)(Graph&)> known = {
      {"mobilenetv3_large_100", mobilenet_v3_large},
      {"mobilenetv3_large_100_cut", mobilenet_v3_large_cut},
      {"resnet18", resnet18},
      {"resnet50", resnet50},
  };
  if (!known.contains(name)) {
    fail(ErrorCode::invalid_argument, "there is no backbone \"", name, "\". Give one of ",
         comma_separated(std::views::keys(known)), " and dinov2_small");
  }
  return known.at(name)(g);
}

bool is_hub_name(const std::string& name) {
  constexpr std::size_t kLongest = 200;
  return name.size() <= kLongest &&
         std::regex_match(name, std::regex(R"(\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?)"));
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
    const std::vector<Parameter> parameters = g.parameters();
    const auto is_wanted = [&](const std::string& tensor) {
      return std::ranges::count(parameters, in_backbone(tensor), &Parameter::name) > 0;
    };
    Weights stored =
        decode_safetensors(checkpoint, std::numeric_limits<int>::max(), is_wanted).tensors;
    for (const Parameter& parameter : parameters) {
      if (!parameter.name.starts_with(kBackbonePrefix)) continue;
      const std::string own = parameter.name.substr(kBackbonePrefix.size());
      // A linear layer is a 1x1 conv.
      if (stored.contains(own) && stored[own].shape.size() == 2) stored[own].shape.resize(4, 1);
      find_weight(stored, own, parameter.shape);
      weights[parameter.name] = std::move(stored[own]);
    }
  } catch (const Error& error) {
    fail(error.code(), name, ": ", error.what(),
         ". Give the safetensors of the right backbone, as docs/training.md names them.");
  }
}

}  // namespace fovea
