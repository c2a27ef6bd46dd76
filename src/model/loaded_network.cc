#include "model/loaded_network.h"

#include <utility>

#include "model/tiling.h"

namespace fovea {

LoadedNetwork::LoadedNetwork(Model model, const Backend& backend, Precision precision)
    : LoadedNetwork(model.input, backend.compile_for_pixels(model.input.normalisation(),
                                                            model.graph, std::move(model.weights),
                                                            precision, model.calibration)) {}

Tensor LoadedNetwork::logits(Rgb scaled, int threads) const {
  return run_tiled(input_, std::move(scaled),
                   [&](const Rgb& pixels) { return run(pixels, threads); });
}

}  // namespace fovea
