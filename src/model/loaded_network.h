// A model's input stage and graph, compiled by a backend: pixels in, logits out.
#pragma once

#include <memory>

#include "backends/backend.h"
#include "model/model.h"

namespace fovea {

// Copies share it, and several threads may use it at once.
class LoadedNetwork {
 public:
  LoadedNetwork(Model model, const Backend& backend, Precision precision = Precision::automatic);

  // The graph's output for just these pixels.
  [[nodiscard]] Tensor run(const Rgb& pixels, int threads) const;
  // Of a whole picture at its input size.
  [[nodiscard]] Tensor logits(Rgb scaled, int threads) const;
  [[nodiscard]] Precision precision() const { return graph_->precision(); }

 private:
  InputStage input_;
  std::shared_ptr<const CompiledGraph> graph_;
};

}  // namespace fovea
