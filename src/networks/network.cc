#include "networks/network.h"

#include <cmath>
#include <map>
#include <ranges>

#include "base/fail.h"
#include "base/random.h"
#include "networks/backbone.h"

namespace fovea {
namespace {

const std::map<std::string, Network (*)()>& networks() {
  static const std::map<std::string, Network (*)()> by_name = {
      {"deepnet", deepnet},       {"dva", dva},
      {"mr-cnn", mr_cnn},         {"segnet", segnet},
      {"shallownet", shallownet}, {"vgg16-fusion", [] { return vgg16_fusion(); }}};
  return by_name;
}

}  // namespace

std::vector<std::string> published_network_names() {
  const auto names = std::views::keys(networks());
  return {names.begin(), names.end()};
}

Network published_network(const std::string& name) {
  if (!networks().contains(name)) {
    fail(ErrorCode::invalid_argument, "there is no network \"", name, "\". Give one of ",
         comma_separated(published_network_names()));
  }
  return networks().at(name)();
}

Weights starting_weights(const Network& network, std::uint64_t seed) {
  Weights weights = initial_weights(network.graph, seed);
  if (!network.start) return weights;
  Random random(seed);
  for (const Node& node : network.graph.nodes()) {
    if (!node.has_kernel()) continue;
    const Network::Start start =
        node.name.starts_with(kBackbonePrefix) ? Network::Start() : *network.start;
    std::vector<float>& kernel = weights.at(node.name + ".weight").values;
    const double he = std::sqrt(2.0 * node.channels / static_cast<double>(kernel.size()));
    for (float& v : kernel) v = static_cast<float>(start.deviation.value_or(he) * random.normal());
    if (node.op == Op::deconv && start.bilinear_deconv) kernel = bilinear_kernel(node.window);
    if (node.bias) weights.at(node.name + ".bias").values.assign(node.channels, start.bias);
  }
  return weights;
}

}  // namespace fovea
