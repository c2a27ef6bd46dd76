#include "models/network.h"

#include <cmath>
#include <map>
#include <ranges>

#include "core/fail.h"
#include "core/random.h"
#include "models/backbone.h"

namespace fovea {

Network published_network(const std::string& name) {
  const std::map<std::string, Network (*)()> known = {
      {"dva", dva}, {"segnet", segnet}, {"vgg16-fusion", vgg16_fusion}};
  if (!known.contains(name)) {
    fail(ErrorCode::invalid_argument, "there is no network \"", name, "\". Give one of ",
         comma_separated(std::views::keys(known)));
  }
  return known.at(name)();
}

Weights starting_weights(const Network& network, std::uint64_t seed) {
  Weights weights = initial_weights(network.graph, seed);
  if (!network.start) return weights;
  Random random(seed);
  for (const Node& node : network.graph.nodes()) {
    if (!node.has_weights()) continue;
    const Network::Start start =
        node.name.starts_with(kBackbonePrefix) ? Network::Start() : *network.start;
    std::vector<float>& kernel = weights.at(node.name + ".weight").values;
    const double he = std::sqrt(2.0 * node.channels / static_cast<double>(kernel.size()));
    for (float& v : kernel) v = static_cast<float>(start.deviation.value_or(he) * random.normal());
    if (node.bias) weights.at(node.name + ".bias").values.assign(node.channels, start.bias);
  }
  return weights;
}

}  // namespace fovea
