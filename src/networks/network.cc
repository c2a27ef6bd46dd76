#include "networks/network.h"

#include <cmath>

#include "base/random.h"
#include "graph/weights.h"
#include "networks/backbone.h"

namespace fovea {

Weights initialise_weights(const Network& network, std::uint64_t seed) {
  Weights weights = initial_weights(network.graph, seed);
  for (const auto& [name, tensor] : network.presets) weights.at(name) = tensor;
  if (!network.initialisation) return weights;
  Random random(seed);
  for (const Node& node : network.graph.nodes()) {
    if (!node.is<op::Conv>()) continue;
    const auto& conv = node.as<op::Conv>();
    const Network::Initialisation rule = node.name.starts_with(kBackbonePrefix)
                                             ? Network::Initialisation()
                                             : *network.initialisation;
    std::vector<float>& kernel = weights.at(node.name + ".weight").values;
    const double he = std::sqrt(2.0 * node.channels / static_cast<double>(kernel.size()));
    for (float& v : kernel) v = static_cast<float>(rule.deviation.value_or(he) * random.normal());
    if (conv.transposed && rule.bilinear_upsampling) kernel = bilinear_kernel(conv.window);
    if (conv.bias) weights.at(node.name + ".bias").values.assign(node.channels, rule.bias);
  }
  return weights;
}

}  // namespace fovea
