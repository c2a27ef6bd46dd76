#include "backends/cpu/cpu_backend.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <list>
#include <mutex>
#include <utility>

#include "backends/cpu/merge_factors.h"
#include "backends/cpu/plan_builder.h"
#include "backends/cpu/threads.h"
#include "base/fail.h"

namespace fovea::cpu {
namespace {

using dnnl::cpu_isa;

Precision choose_precision(Precision precision, bool is_calibrated) {
  if (precision == Precision::int8 && !is_calibrated) {
    fail(ErrorCode::invalid_argument,
         "this model is not calibrated for int8. Use precision auto, or train it with an [int8] "
         "table.");
  }
  if (!cpu_supports(precision)) {
    fail(ErrorCode::invalid_argument,
         "this CPU cannot compute in bf16. Use precision auto or fp32.");
  }
  if (precision != Precision::automatic) return precision;
  if (is_calibrated && cpu_has(cpu_isa::avx2)) return Precision::int8;
  // Older AVX-512 CPUs only emulate bf16, more slowly than they compute fp32.
  return cpu_has(cpu_isa::avx512_core_bf16) ? Precision::bf16 : Precision::fp32;
}

// Keeps a plan for each size and number of threads that it has run lately.
class PlanCache : public CompiledGraph {
 public:
  PlanCache(const Graph& graph, const Weights& weights, Precision precision,
            const Calibration& calibration)
      : packed_(graph, weights, precision, calibration) {}

  [[nodiscard]] Outputs run(const InputWriter& write_input, Size size, int threads) const override {
    const OneDnnThreads limit(threads);
    const std::shared_ptr<Slot> slot = slot_for(size, threads);
    {
      const std::scoped_lock lock(slot->mutex);
      if (!slot->plan) slot->plan = std::make_unique<Plan>(build_plan(packed_, size));
    }
    Program::Workspace workspace = take_workspace();
    Outputs outputs = slot->plan->run(write_input, workspace);
    const std::scoped_lock lock(mutex_);
    idle_workspaces_.push_back(std::move(workspace));
    return outputs;
  }

  [[nodiscard]] Precision precision() const override { return packed_.precision(); }

 private:
  // Each has its own lock, so that one thread can compile while the others predict.
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<Plan> plan;
  };
  using Key = std::pair<Size, int>;
  static constexpr std::size_t kMostPlans = 24;

  std::shared_ptr<Slot> slot_for(Size size, int threads) const {
    const std::scoped_lock lock(mutex_);
    const Key key{size, threads};
    const auto found = std::ranges::find(slots_, key, &decltype(slots_)::value_type::first);
    if (found != slots_.end()) {
      slots_.splice(slots_.begin(), slots_, found);
    } else {
      slots_.emplace_front(key, std::make_shared<Slot>());
      if (slots_.size() > kMostPlans) slots_.pop_back();
    }
    return slots_.front().second;
  }

  Program::Workspace take_workspace() const {
    const std::scoped_lock lock(mutex_);
    if (idle_workspaces_.empty()) return {};
    Program::Workspace workspace = std::move(idle_workspaces_.back());
    idle_workspaces_.pop_back();
    return workspace;
  }

  mutable PackedGraph packed_;
  mutable std::mutex mutex_;
  mutable std::list<std::pair<Key, std::shared_ptr<Slot>>> slots_;  // The most recently used first.
  mutable std::vector<Program::Workspace> idle_workspaces_;
};

class CpuBackend : public Backend {
 public:
  [[nodiscard]] std::shared_ptr<const CompiledGraph> compile(
      const Graph& graph, Weights weights, Precision precision,
      const Calibration& calibration) const override {
    const Precision chosen = choose_precision(precision, !calibration.empty());
    return std::make_shared<PlanCache>(graph, merge_factors(graph, std::move(weights)), chosen,
                                       calibration);
  }
};

}  // namespace
}  // namespace fovea::cpu

namespace fovea {

using cpu::cpu_has;
using dnnl::cpu_isa;

const Backend& cpu_backend() {
  static const cpu::CpuBackend backend;
  return backend;
}

bool cpu_supports(Precision precision) {
  return precision != Precision::bf16 || cpu_has(cpu_isa::avx512_core);
}

std::string cpu_instruction_set() {
  constexpr std::array<std::pair<cpu_isa, const char*>, 8> kBestFirst = {{
      {cpu_isa::avx512_core_amx, "amx"},
      {cpu_isa::avx512_core_bf16, "avx512_bf16"},
      {cpu_isa::avx512_core_vnni, "avx512_vnni"},
      {cpu_isa::avx512_core, "avx512"},
      {cpu_isa::avx2_vnni, "avx2_vnni"},
      {cpu_isa::avx2, "avx2"},
      {cpu_isa::avx, "avx"},
      {cpu_isa::sse41, "sse4.1"},
  }};
  for (const auto& [isa, name] : kBestFirst) {
    if (cpu_has(isa)) return name;
  }
  return "other";
}

}  // namespace fovea
