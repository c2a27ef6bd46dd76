// A compiled graph: a list of oneDNN primitives and host calls.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include "backends/cpu/arena.h"
#include "backends/cpu/onednn/host_ops.h"

namespace fovea::cpu {

// Calls in order, on buffers that are places in a workspace. Several threads can run one program at
// once, each in a workspace of its own.
class Program {
 public:
  struct Buffer {
    dnnl::memory::desc layout;
    std::size_t offset = 0;
  };
  // By oneDNN's argument numbers.
  using Buffers = std::map<int, Buffer>;
  using Constants = std::unordered_map<int, dnnl::memory>;

  // Memory for any program, and the arguments that point the last few's primitives at it. Making
  // those anew would be a twentieth of a small network's time.
  class Workspace {
    friend Program;
    std::vector<std::byte> bytes_;
    std::byte* base_ = nullptr;
    std::map<std::uint64_t, std::vector<Constants>> arguments_;  // By program, and then by call.
  };

  explicit Program(dnnl::engine engine) : engine_(std::move(engine)) {}

  // What every primitive must be described with: its scratch memory is in the workspace.
  static dnnl::primitive_attr attributes();

  [[nodiscard]] const dnnl::engine& engine() const { return engine_; }
  Buffer allocate(const dnnl::memory::desc& layout) {
    return {layout, arena_.take(layout.get_size())};
  }
  void release(const Buffer& buffer) { arena_.release(buffer.offset); }
  // A copy of `values` that lives as long as a call holds it.
  [[nodiscard]] dnnl::memory constant(std::span<const float> values) const;

  void add_call(const dnnl::primitive_desc_base& description, Buffers buffers,
                Constants constants = {});
  void add_copy(const Buffer& from, const Buffer& to);

  // Calls op(inputs, output), with channels-last views.
  template <typename In, typename Out = In, typename Op>
  void add_host_call(const std::vector<Buffer>& inputs, const Buffer& output, const Op& op) {
    calls_.emplace_back().on_host = [inputs, output, op](std::byte* workspace) {
      std::vector<MapView<In>> views;
      views.reserve(inputs.size());
      for (const Buffer& input : inputs) views.push_back(view<In>(input, workspace));
      op(std::span<const MapView<In>>(views), view<Out>(output, workspace));
    };
  }

  // Grows `workspace` as needed, and returns what offsets count from.
  std::byte* prepare(Workspace& workspace) const;
  void run(const Workspace& prepared) const;

 private:
  template <typename Value>
  static MapView<Value> view(const Buffer& buffer, std::byte* workspace) {
    const dnnl::memory::dims dims = buffer.layout.get_dims();
    return {reinterpret_cast<Value*>(workspace + buffer.offset),
            {static_cast<int>(dims[3]), static_cast<int>(dims[2])},
            static_cast<int>(dims[1])};
  }

  struct Call {
    dnnl::primitive primitive;
    Buffers buffers;
    Constants constants;
    std::function<void(std::byte* workspace)> on_host = {};  // In place of the rest.
  };

  static inline std::atomic<std::uint64_t> programs = 0;
  std::uint64_t number_ = ++programs;
  dnnl::engine engine_;
  Arena arena_;
  std::vector<Call> calls_;
};

}  // namespace fovea::cpu
