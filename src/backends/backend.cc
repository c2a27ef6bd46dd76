#include "backends/backend.h"

#include <algorithm>

#include "base/fail.h"

namespace fovea {

Outputs CompiledGraph::run_on(const Tensor& input, int threads) const {
  const auto copy = [&](std::span<float> place) {
    if (place.size() != input.values.size())
      fail(ErrorCode::invalid_argument, "the network's input does not match its size");
    std::ranges::copy(input.values, place.begin());
  };
  return run(copy, {static_cast<int>(input.shape.at(1)), static_cast<int>(input.shape.at(0))},
             threads);
}

}  // namespace fovea
