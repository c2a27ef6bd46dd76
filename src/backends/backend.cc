#include "backends/backend.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"

namespace fovea {
namespace {

class NormalisingNetwork : public PixelNetwork {
 public:
  NormalisingNetwork(const Normalisation& normalisation, std::shared_ptr<const CompiledGraph> graph)
      : normalisation_(normalisation), graph_(std::move(graph)) {}

  [[nodiscard]] Tensor logits(const Rgb& pixels, int threads) const override {
    const auto write_input = [&](std::span<float> values) { normalisation_.apply(pixels, values); };
    return std::move(graph_->run(write_input, pixels.size, threads).at(Graph::kLogits));
  }
  [[nodiscard]] Precision precision() const override { return graph_->precision(); }

 private:
  Normalisation normalisation_;
  std::shared_ptr<const CompiledGraph> graph_;
};

}  // namespace

std::shared_ptr<const PixelNetwork> Backend::compile_for_pixels(
    const Normalisation& normalisation, const Graph& graph, Weights weights, Precision precision,
    const Calibration& calibration) const {
  return std::make_shared<NormalisingNetwork>(
      normalisation, compile(graph, std::move(weights), precision, calibration));
}

Outputs CompiledGraph::run_on(const Tensor& input, int threads) const {
  const auto copy = [&](std::span<float> place) {
    if (place.size() != input.values.size())
      fail(ErrorCode::invalid_argument, "the network's input does not match its size");
    std::ranges::copy(input.values, place.begin());
  };
  return run(copy, {static_cast<int>(input.shape.at(1)), static_cast<int>(input.shape.at(0))},
             threads);
}

}  // namespace fovea
