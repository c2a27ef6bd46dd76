#include "model/pretrained.h"

#include <algorithm>
#include <limits>
#include <regex>
#include <utility>

#include "base/fail.h"
#include "graph/low_rank.h"
#include "graph/weights.h"
#include "io/safetensors.h"

namespace fovea {

bool Pretrained::supplies(const std::string& tensor) const {
  return tensor.starts_with(kBackbonePrefix) && !is_factor(tensor) && !tuned.contains(tensor);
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
      return std::ranges::contains(parameters, message(kBackbonePrefix, tensor), &Parameter::name);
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
