#include "backends/cpu/cpu_backend.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "backends/cpu/fused_network.h"
#include "backends/cpu/onednn.h"
#include "backends/cpu/packing.h"
#include "backends/cpu/postprocess.h"
#include "base/fail.h"
#include "base/module.h"
#include "graph/low_rank.h"
#include "imgproc/cpu_features.h"

namespace fovea {
namespace {

Precision choose_precision(Precision asked, bool is_calibrated) {
  if (asked == Precision::int8 && !is_calibrated) {
    fail(ErrorCode::invalid_argument,
         "this model is not calibrated for int8. Use precision auto, or train it with an [int8] "
         "table.");
  }
  if (!cpu_supports(asked)) {
    fail(ErrorCode::invalid_argument,
         "this CPU cannot compute in bf16. Use precision auto or fp32.");
  }
  if (asked != Precision::automatic) return asked;
  if (is_calibrated && cpu_features().avx2) return Precision::int8;
  // Older AVX-512 CPUs only emulate bf16, more slowly than they compute fp32.
  return cpu_features().bf16 ? Precision::bf16 : Precision::fp32;
}

class CpuBackend : public Backend {
 public:
  [[nodiscard]] std::shared_ptr<const CompiledGraph> compile(
      const Graph& graph, Weights weights, Precision precision,
      const Calibration& calibration) const override {
    const Precision chosen = choose_precision(precision, !calibration.empty());
    if (std::ranges::all_of(graph.nodes(), &Node::is<op::Input, op::Postprocess>))
      return cpu::compile_postprocess(graph, std::move(weights));
    return module<cpu::OneDnn>().compile(graph, merge_factors(graph, std::move(weights)), chosen,
                                         calibration);
  }

  [[nodiscard]] std::shared_ptr<const PixelNetwork> compile_for_pixels(
      const Normalisation& normalisation, const Graph& graph, Weights weights, Precision precision,
      const Calibration& calibration) const override {
    if (runs_fused(precision) && cpu::can_pack(graph, calibration)) {
      return std::make_shared<cpu::FusedNetwork>(cpu::pack_network(
          normalisation, graph, merge_factors(graph, std::move(weights)), calibration));
    }
    return Backend::compile_for_pixels(normalisation, graph, std::move(weights), precision,
                                       calibration);
  }
};

}  // namespace

const Backend& cpu_backend() {
  static const CpuBackend backend;
  return backend;
}

bool cpu_supports(Precision precision) {
  return precision != Precision::bf16 || cpu_features().avx512;
}

bool runs_fused(Precision asked) {
  const bool is_quick = cpu_features().avx2 || cpu_features().neon;
  return asked == Precision::int8 || (asked == Precision::automatic && is_quick);
}

Weights merge_factors(const Graph& graph, Weights weights) {
  if (std::ranges::none_of(std::views::keys(weights), is_factor)) return weights;
  return module<cpu::OneDnn>().merge_factors(graph, std::move(weights));
}

}  // namespace fovea
