#include "predict/loaded_network.h"

#include <span>
#include <utility>

#include "models/windows.h"

namespace fovea {

Tensor LoadedNetwork::run(const Rgb& pixels, int threads) const {
  return interpreter_.run([&](std::span<float> values) { input_.normalise(pixels, values); },
                          pixels.size, threads);
}

Tensor LoadedNetwork::logits(Rgb scaled, int threads) const {
  return logits_of(input_, std::move(scaled),
                   [&](const Rgb& pixels) { return run(pixels, threads); });
}

}  // namespace fovea
