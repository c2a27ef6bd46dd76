#include "graph/weights.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "base/random.h"

namespace fovea {

Weights initial_weights(const Graph& graph, std::uint64_t seed) {
  using Role = Parameter::Role;
  Random random(seed);
  Weights weights;
  for (const auto& [name, shape, role] : graph.parameters()) {
    const bool ones = role == Role::scale || role == Role::variance;
    std::vector<float> values(element_count(shape), ones ? 1.0F : 0.0F);
    if (role == Role::kernel) {
      const double bound = std::sqrt(3.0 / static_cast<double>(shape[1] * shape[2] * shape[3]));
      for (float& value : values) value = static_cast<float>(random.uniform(-bound, bound));
    }
    weights[name] = {shape, std::move(values)};
  }
  return weights;
}

std::vector<float> bilinear_kernel(Window window) {
  const auto tent = [window](int i) {
    return 1 - std::abs(i - (window.kernel - 1) / 2.0) / window.stride;
  };
  std::vector<float> kernel;
  for (int y = 0; y < window.kernel; ++y) {
    for (int x = 0; x < window.kernel; ++x) kernel.push_back(static_cast<float>(tent(x) * tent(y)));
  }
  return kernel;
}

const Tensor& find_weight(const Weights& weights, const std::string& name, const Shape& shape) {
  const auto found = weights.find(name);
  if (found == weights.end()) fail(ErrorCode::corrupt, "it has no tensor ", name);
  const Tensor& tensor = found->second;
  if (tensor.shape != shape) {
    fail(ErrorCode::corrupt, "its tensor ", name, " has shape [", comma_separated(tensor.shape),
         "] where [", comma_separated(shape), "] is needed");
  }
  if (std::ranges::count_if(tensor.values, [](float v) { return !std::isfinite(v); }) > 0) {
    fail(ErrorCode::corrupt, "its tensor ", name, " holds NaN or infinity");
  }
  return tensor;
}

}  // namespace fovea
