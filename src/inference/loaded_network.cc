#include "inference/loaded_network.h"

#include <span>
#include <utility>

#include "backends/cpu/merge_factors.h"
#include "model/tiling.h"

namespace fovea {

LoadedNetwork::LoadedNetwork(Model model, Precision precision)
    : input_(model.input),
      interpreter_(model.graph, merge_factors(model.graph, std::move(model.weights)), precision,
                   model.calibration) {}

Tensor LoadedNetwork::run(const Rgb& pixels, int threads) const {
  return interpreter_.run([&](std::span<float> values) { input_.normalise(pixels, values); },
                          pixels.size, threads);
}

Tensor LoadedNetwork::logits(Rgb scaled, int threads) const {
  return logits_of(input_, std::move(scaled),
                   [&](const Rgb& pixels) { return run(pixels, threads); });
}

}  // namespace fovea
