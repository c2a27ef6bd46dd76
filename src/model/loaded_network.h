// A model's input stage and graph, compiled by a backend: pixels in, logits out.
#pragma once

#include <memory>
#include <utility>

#include "backends/backend.h"
#include "model/model.h"

namespace fovea {

// Copies share it, and several threads may use it at once.
class LoadedNetwork {
 public:
  LoadedNetwork(Model model, const Backend& backend, Precision precision = Precision::automatic);
  LoadedNetwork(InputStage input, std::shared_ptr<const PixelNetwork> network)
      : input_(std::move(input)), network_(std::move(network)) {}

  // The graph's output for just these pixels.
  [[nodiscard]] Tensor run(const Rgb& pixels, int threads) const {
    return network_->logits(pixels, threads);
  }
  // Of a whole picture at its input size.
  [[nodiscard]] Tensor logits(Rgb scaled, int threads) const;
  [[nodiscard]] Precision precision() const { return network_->precision(); }

 private:
  InputStage input_;
  std::shared_ptr<const PixelNetwork> network_;
};

}  // namespace fovea
