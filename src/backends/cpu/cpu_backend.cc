#include "backends/cpu/cpu_backend.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <list>
#include <mutex>
#include <utility>

#include "backends/cpu/plan.h"
#include "backends/cpu/threads.h"
#include "base/fail.h"

namespace fovea {
namespace {

using dnnl::cpu_isa;

Precision resolve(Precision precision, bool is_calibrated) {
  if (precision == Precision::int8 && !is_calibrated) {
    fail(ErrorCode::invalid_argument,
         "this model is not calibrated for int8. Use precision auto, or train it with an [int8] "
         "table.");
  }
  if (!onednn_supports(precision)) {
    fail(ErrorCode::invalid_argument,
         "this CPU cannot compute in bf16. Use precision auto or fp32.");
  }
  if (precision != Precision::automatic) return precision;
  if (is_calibrated && cpu_has(cpu_isa::avx2)) return Precision::int8;
  // Older AVX-512 CPUs only emulate bf16, more slowly than they compute fp32.
  return cpu_has(cpu_isa::avx512_core_bf16) ? Precision::bf16 : Precision::fp32;
}

}  // namespace

class OneDnnInterpreter::Impl {
 public:
  Impl(const Graph& graph, const Weights& weights, Precision precision,
       const Calibration& calibration)
      : network_(graph, weights, resolve(precision, !calibration.empty()), calibration) {}

  Tensor run(const std::function<void(std::span<float>)>& write_input, Size size, int threads) {
    const OneDnnThreads limit(threads);
    const std::shared_ptr<Slot> slot = slot_for(size, threads);
    {
      const std::scoped_lock lock(slot->mutex);
      if (!slot->plan) slot->plan = std::make_unique<OneDnnPlan>(network_, size);
    }
    OneDnnProgram::Workspace workspace = take_workspace();
    Tensor output = slot->plan->run(write_input, workspace);
    const std::scoped_lock lock(mutex_);
    idle_workspaces_.push_back(std::move(workspace));
    return output;
  }

  [[nodiscard]] Precision precision() const { return network_.precision(); }

 private:
  // Each has its own lock, so that one thread can compile while the others predict.
  struct Slot {
    std::mutex mutex;
    std::unique_ptr<OneDnnPlan> plan;
  };
  using Key = std::pair<Size, int>;
  static constexpr std::size_t kMostPlans = 24;

  std::shared_ptr<Slot> slot_for(Size size, int threads) {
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

  OneDnnProgram::Workspace take_workspace() {
    const std::scoped_lock lock(mutex_);
    if (idle_workspaces_.empty()) return {};
    OneDnnProgram::Workspace workspace = std::move(idle_workspaces_.back());
    idle_workspaces_.pop_back();
    return workspace;
  }

  OneDnnNetwork network_;
  std::mutex mutex_;
  std::list<std::pair<Key, std::shared_ptr<Slot>>> slots_;  // The most recently used first.
  std::vector<OneDnnProgram::Workspace> idle_workspaces_;
};

OneDnnInterpreter::OneDnnInterpreter(const Graph& graph, const Weights& weights,
                                     Precision precision, const Calibration& calibration)
    : impl_(std::make_shared<Impl>(graph, weights, precision, calibration)) {}

Tensor OneDnnInterpreter::run(std::span<const float> input, Size size, int threads) const {
  const auto copy = [input](std::span<float> place) {
    if (place.size() != input.size())
      fail(ErrorCode::invalid_argument, "the network's input does not match its size");
    std::ranges::copy(input, place.begin());
  };
  return run(copy, size, threads);
}

Tensor OneDnnInterpreter::run(const std::function<void(std::span<float>)>& write_input, Size size,
                              int threads) const {
  return impl_->run(write_input, size, threads);
}

Precision OneDnnInterpreter::precision() const { return impl_->precision(); }

bool onednn_supports(Precision precision) {
  return precision != Precision::bf16 || cpu_has(cpu_isa::avx512_core);
}

std::string onednn_instruction_set() {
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
