#include "model/loaded_network.h"

#include <span>
#include <utility>

#include "model/tiling.h"

namespace fovea {

LoadedNetwork::LoadedNetwork(Model model, const Backend& backend, Precision precision)
    : input_(model.input),
      graph_(backend.compile(model.graph, std::move(model.weights), precision, model.calibration)) {
}

Tensor LoadedNetwork::run(const Rgb& pixels, int threads) const {
  const auto write_input = [&](std::span<float> values) { input_.normalise(pixels, values); };
  return std::move(graph_->run(write_input, pixels.size, threads).at(Graph::kLogits));
}

Tensor LoadedNetwork::logits(Rgb scaled, int threads) const {
  return run_tiled(input_, std::move(scaled),
                   [&](const Rgb& pixels) { return run(pixels, threads); });
}

}  // namespace fovea
