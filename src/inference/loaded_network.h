#pragma once

#include "backends/cpu/cpu_backend.h"
#include "model/model.h"

namespace fovea {

// A model's input stage and graph, ready to run. Several threads may use it at once.
class LoadedNetwork {
 public:
  LoadedNetwork(Model model, Precision precision);

  // The graph's output for just these pixels.
  [[nodiscard]] Tensor run(const Rgb& pixels, int threads) const;
  // Of a whole picture at its input size.
  [[nodiscard]] Tensor logits(Rgb scaled, int threads) const;
  [[nodiscard]] Precision precision() const { return interpreter_.precision(); }

 private:
  InputStage input_;
  OneDnnInterpreter interpreter_;
};

}  // namespace fovea
