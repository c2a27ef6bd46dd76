#include "backends/torch/torch_backend.h"

#include <ATen/ops/empty.h>
#include <c10/core/GradMode.h>

#include <ranges>
#include <utility>

#include "backends/torch/torch_ops.h"
#include "base/fail.h"

namespace fovea {
namespace {

class TorchGraph : public CompiledGraph {
 public:
  TorchGraph(Graph graph, const Weights& weights)
      : graph_(std::move(graph)), weights_(to_torch(weights)) {}

  [[nodiscard]] Outputs run(const InputWriter& write_input, Size size,
                            int /*threads*/) const override {
    const c10::NoGradGuard no_gradients;
    const at::Tensor input =
        at::empty({1, size.height, size.width, graph_.channels(Graph::kInput)}, at::kFloat);
    write_input({input.data_ptr<float>(), static_cast<std::size_t>(input.numel())});
    const std::map<std::string, NodeId> named = graph_.outputs();
    const auto ids = std::views::values(named);
    const std::vector<at::Tensor> maps = compute_in_torch(
        graph_, weights_, {{Graph::kInput, input.permute({0, 3, 1, 2})}}, {ids.begin(), ids.end()});
    Outputs outputs;
    for (std::size_t i = 0; const std::string& name : std::views::keys(named))
      outputs[name] = from_torch(maps[i++][0].permute({1, 2, 0}));
    return outputs;
  }

  [[nodiscard]] Precision precision() const override { return Precision::fp32; }

 private:
  Graph graph_;
  TorchWeights weights_;
};

class TorchBackend : public Backend {
 public:
  [[nodiscard]] std::shared_ptr<const CompiledGraph> compile(
      const Graph& graph, Weights weights, Precision precision,
      const Calibration& /*calibration*/) const override {
    if (precision != Precision::fp32 && precision != Precision::automatic)
      fail(ErrorCode::invalid_argument, "LibTorch predicts in fp32 only.");
    return std::make_shared<TorchGraph>(graph, weights);
  }
};

}  // namespace

const Backend& torch_backend() {
  static const TorchBackend backend;
  return backend;
}

}  // namespace fovea
