// Runs graphs and output stages in tests.
#pragma once

#include "backends/cpu/cpu_backend.h"
#include "model/postprocessor.h"

namespace fovea::test {

inline Tensor run_on_cpu(const Graph& graph, const Weights& weights, const Tensor& input) {
  return cpu_backend()
      .compile(graph, weights, Precision::fp32, {})
      ->run_on(input)
      .at(Graph::kLogits);
}

inline Saliency postprocess(const OutputStage& stage, const Tensor& logits) {
  return Postprocessor(stage, cpu_backend()).run(logits);
}

inline Map postprocess(const OutputStage& stage, const Map& logits) {
  return postprocess(stage, to_tensor(logits)).map;
}

}  // namespace fovea::test
