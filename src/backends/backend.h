// What runs a graph at inference. Models are written against this, and name no engine.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "fovea/precision.h"
#include "graph/calibration.h"
#include "graph/graph.h"
#include "imgproc/normalisation.h"

namespace fovea {

// By the graph's names. Each is [height, width, channels].
using Outputs = std::map<std::string, Tensor>;

// A graph with its weights. Several threads may run it at once.
class CompiledGraph {
 public:
  // Fills in the input, as [height, width, channels], in the place where it will be read.
  using InputWriter = std::function<void(std::span<float>)>;

  virtual ~CompiledGraph() = default;

  // The first call for each size and number of threads may compile kernels.
  [[nodiscard]] virtual Outputs run(const InputWriter& write_input, Size size,
                                    int threads) const = 0;
  [[nodiscard]] Outputs run_on(const Tensor& input, int threads = 1) const;

  [[nodiscard]] virtual Precision precision() const = 0;  // Never `automatic`.
};

// A graph that reads a picture's own bytes. Several threads may run it at once.
class PixelNetwork {
 public:
  virtual ~PixelNetwork() = default;

  [[nodiscard]] virtual Tensor logits(const Rgb& pixels, int threads) const = 0;
  [[nodiscard]] virtual Precision precision() const = 0;  // Never `automatic`.
};

class Backend {
 public:
  virtual ~Backend() = default;

  // `weights` may hold low-rank factors. Throws Error for a precision that it cannot compute, and
  // for int8 with an empty `calibration`.
  [[nodiscard]] virtual std::shared_ptr<const CompiledGraph> compile(
      const Graph& graph, Weights weights, Precision precision,
      const Calibration& calibration) const = 0;

  // The same with the normalisation in front, which a backend may fold into the first conv.
  [[nodiscard]] virtual std::shared_ptr<const PixelNetwork> compile_for_pixels(
      const Normalisation& normalisation, const Graph& graph, Weights weights, Precision precision,
      const Calibration& calibration) const;
};

}  // namespace fovea
