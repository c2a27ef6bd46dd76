#include "graph/low_rank.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/fail.h"
#include "graph/weights.h"

namespace fovea {
namespace {

constexpr const char* kInfix = ".factors.";

std::vector<Parameter> factor_shapes(const Graph& graph, const Node& layer, Ranks ranks) {
  constexpr auto kKernel = Parameter::Role::kernel;
  const FactorNames names(layer.name);
  const int inputs = graph.channels(layer.inputs[0]);
  const int a = std::min(ranks.inputs, inputs);
  const int b = std::min(ranks.outputs, layer.channels);
  const auto& conv = layer.as<op::Conv>();
  Shape core = {b, a, conv.window.kernel, conv.window.kernel};
  if (conv.transposed) std::swap(core[0], core[1]);

  std::vector<Parameter> factors;
  if (a < inputs) factors.push_back({names.in, {a, inputs, 1, 1}, kKernel});
  factors.push_back({names.core, core, kKernel});
  if (b < layer.channels) factors.push_back({names.out, {layer.channels, b, 1, 1}, kKernel});
  return factors;
}

std::vector<Parameter> find_factors(const Graph& graph, const Node& layer, const Weights& weights) {
  const auto core = weights.find(FactorNames(layer.name).core);
  if (!layer.is<op::Conv>() || core == weights.end()) return {};
  const Shape& shape = core->second.shape;
  if (shape.size() != 4 || core->second.values.empty() || layer.as<op::Conv>().groups != 1) {
    fail(ErrorCode::corrupt, "its tensor ", core->first, " does not fit its layer");
  }
  Ranks ranks{static_cast<int>(shape[1]), static_cast<int>(shape[0])};
  if (layer.as<op::Conv>().transposed) std::swap(ranks.inputs, ranks.outputs);
  return factor_shapes(graph, layer, ranks);
}

Tensor random_conv(const Shape& shape, Random& random) {
  Tensor kernel{shape, std::vector<float>(element_count(shape))};
  const double deviation = 1 / std::sqrt(shape[1] * shape[2] * shape[3]);
  for (float& value : kernel.values) value = static_cast<float>(deviation * random.normal());
  return kernel;
}

// Bilinear upsampling of a random mix of channels, which has no chequerboard to unlearn.
Tensor random_transposed_conv(const Shape& shape, Window window, Random& random) {
  const std::vector<float> taps = bilinear_kernel(window);
  Tensor kernel{shape, {}};
  for (std::int64_t pair = 0; pair < shape[0] * shape[1]; ++pair) {
    const auto mix = static_cast<float>(random.normal() / std::sqrt(shape[0]));
    for (const float tap : taps) kernel.values.push_back(mix * tap);
  }
  return kernel;
}

}  // namespace

FactorNames::FactorNames(const std::string& layer)
    : in(layer + kInfix + "in"), core(layer + kInfix + "core"), out(layer + kInfix + "out") {}

bool is_factor(std::string_view tensor_name) { return tensor_name.contains(kInfix); }

void factorise(const Graph& graph, const Node& layer, Ranks ranks, bool keep_base, Random& random,
               Weights& weights) {
  const std::vector<Parameter> factors = factor_shapes(graph, layer, ranks);
  for (const auto& [name, shape, role] : factors) {
    const bool upsamples = layer.as<op::Conv>().transposed && name == FactorNames(layer.name).core;
    weights[name] = upsamples ? random_transposed_conv(shape, layer.as<op::Conv>().window, random)
                              : random_conv(shape, random);
  }
  const float gain = keep_base ? 0 : std::numbers::sqrt2_v<float>;
  for (float& value : weights.at(factors.back().name).values) value *= gain;
  if (!keep_base) weights.erase(layer.name + ".weight");
}

std::vector<Parameter> stored_parameters(const Graph& graph, const Weights& weights) {
  std::vector<Parameter> all = graph.parameters();
  for (const Node& layer : graph.nodes()) {
    const std::vector<Parameter> factors = find_factors(graph, layer, weights);
    if (factors.empty() || std::ranges::contains(all, factors.front())) continue;
    all.insert(all.end(), factors.begin(), factors.end());
    std::erase_if(all, [&](const Parameter& base) {
      return base.name == layer.name + ".weight" && !weights.contains(base.name);
    });
  }
  return all;
}

}  // namespace fovea
