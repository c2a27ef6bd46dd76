#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>
#include <span>
#include <vector>

#include "fovea/precision.h"
#include "graph/fusion.h"
#include "graph/graph.h"

namespace fovea {

// What the plans for all input sizes share: the fused steps and the weights.
class OneDnnNetwork {
 public:
  OneDnnNetwork(const Graph& graph, const Weights& weights, Precision precision);

  [[nodiscard]] const dnnl::engine& engine() const { return engine_; }
  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const std::vector<FusedStep>& steps() const { return steps_; }
  [[nodiscard]] Precision precision() const { return precision_; }

  // A conv's kernel in the layout that a primitive wants. Each layout is packed once.
  dnnl::memory kernel(NodeId conv, const dnnl::memory::desc& layout);
  dnnl::memory bias(NodeId conv);

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  Graph graph_;
  std::vector<FusedStep> steps_;
  Precision precision_;
  std::map<NodeId, FoldedConv> folded_;
  std::mutex mutex_;
  std::map<NodeId, std::vector<dnnl::memory>> packed_;
};

// The primitives for one input size, and a place in a workspace for every map. Maps are
// channels-last throughout. A plan runs on as many threads as OpenMP allowed when it was made.
class OneDnnPlan {
 public:
  OneDnnPlan(OneDnnNetwork& network, Size input);

  // Grows `workspace` as needed. Calls with different workspaces may overlap.
  Tensor run(std::span<const float> input, std::vector<std::byte>& workspace) const;

 private:
  class Builder;
  struct Buffer {
    dnnl::memory::desc layout;
    std::size_t offset = 0;
  };
  using Call = std::function<void(std::byte* workspace, dnnl::stream& stream)>;

  dnnl::engine engine_;
  std::vector<Call> calls_;
  Buffer input_;
  Buffer output_;
  std::size_t workspace_bytes_ = 0;
};

}  // namespace fovea
