#include <utility>

#include "backends/cpu/onednn.h"
#include "backends/cpu/onednn/merge_factors.h"
#include "backends/cpu/onednn/plan_builder.h"
#include "backends/cpu/onednn/threads.h"
#include "backends/cpu/recent.h"
#include "base/module.h"

namespace fovea::cpu {
namespace {

// Keeps a plan for each size and number of threads that it has run lately.
class PlanCache : public CompiledGraph {
 public:
  PlanCache(const Graph& graph, const Weights& weights, Precision precision,
            const Calibration& calibration)
      : packed_(graph, weights, precision, calibration) {}

  [[nodiscard]] Outputs run(const InputWriter& write_input, Size size, int threads) const override {
    const OneDnnThreads limit(threads);
    const auto plan = plans_.get({size, threads}, [&] { return build_plan(packed_, size); });
    Program::Workspace workspace = workspaces_.take();
    Outputs outputs = plan->run(write_input, workspace);
    workspaces_.give_back(std::move(workspace));
    return outputs;
  }

  [[nodiscard]] Precision precision() const override { return packed_.precision(); }

 private:
  mutable PackedGraph packed_;
  mutable Recent<std::pair<Size, int>, Plan> plans_;
  mutable Pool<Program::Workspace> workspaces_;
};

class OneDnnBackend : public OneDnn {
 public:
  [[nodiscard]] std::shared_ptr<const CompiledGraph> compile(
      const Graph& graph, Weights weights, Precision precision,
      const Calibration& calibration) const override {
    return std::make_shared<PlanCache>(graph, weights, precision, calibration);
  }

  [[nodiscard]] Weights merge_factors(const Graph& graph, Weights weights) const override {
    return multiply_out_factors(graph, std::move(weights));
  }
};

}  // namespace
}  // namespace fovea::cpu

FOVEA_MODULE(fovea::cpu::OneDnn, fovea::cpu::OneDnnBackend)
