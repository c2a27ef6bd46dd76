#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backends/cpu/quantisation.h"
#include "fovea/precision.h"
#include "graph/graph.h"
#include "imgproc/tensor.h"

namespace fovea {

// Runs a graph for prediction. Several threads may call run() at once; they share the weights.
class OneDnnInterpreter {
 public:
  // Throws Error for bf16 on a CPU where oneDNN cannot compute it, and for int8 with no
  // `calibration`.
  OneDnnInterpreter(const Graph& graph, const Weights& weights, Precision precision,
                    const Calibration& calibration = {});

  // The input is [height, width, channels], and so is the result. The first call for each size and
  // number of threads compiles its kernels.
  [[nodiscard]] Tensor run(std::span<const float> input, Size size, int threads) const;
  // The same without a copy: `write_input` fills in the place where the input is read.
  [[nodiscard]] Tensor run(const std::function<void(std::span<float>)>& write_input, Size size,
                           int threads) const;

  // Never `automatic`.
  [[nodiscard]] Precision precision() const;

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

bool onednn_supports(Precision precision);

// The instructions that oneDNN chose for this CPU, such as "avx2".
std::string onednn_instruction_set();

}  // namespace fovea
