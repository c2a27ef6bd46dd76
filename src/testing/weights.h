// Weights for tests.
#pragma once

#include "base/random.h"
#include "graph/weights.h"

namespace fovea::test {

// Unlike starting weights, these have biases and batch norms that do something.
inline Weights lively_weights(const Graph& graph) {
  Random random(3);
  Weights weights = initial_weights(graph, 1);
  for (auto& [name, tensor] : weights) {
    if (tensor.shape.size() == 4) continue;
    for (float& value : tensor.values) value += static_cast<float>(random.uniform(-0.4, 0.4));
  }
  return weights;
}

}  // namespace fovea::test
