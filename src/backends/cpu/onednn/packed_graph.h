// A graph made ready for the CPU, whatever the input's size: fused, quantised, and with packed
// weights.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <oneapi/dnnl/dnnl.hpp>
#include <vector>

#include "backends/cpu/fusion.h"
#include "backends/cpu/onednn/quantisation.h"
#include "fovea/precision.h"
#include "graph/graph.h"

namespace fovea::cpu {

class PackedGraph {
 public:
  // `precision` is not automatic, and `calibration` matters only to int8.
  PackedGraph(const Graph& graph, const Weights& weights, Precision precision,
              const Calibration& calibration);

  [[nodiscard]] const dnnl::engine& engine() const { return engine_; }
  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const std::vector<FusedStep>& steps() const { return steps_; }
  [[nodiscard]] Precision precision() const { return precision_; }
  // Of the maps that are not in int8.
  [[nodiscard]] dnnl::memory::data_type float_type() const;
  [[nodiscard]] const QuantisedMap* quantised(NodeId map) const;  // Null if it has no such form.
  // Null unless that is its only form.
  [[nodiscard]] const QuantisedMap* stored_in_int8(NodeId map) const;
  // Those of the nodes that are no convs.
  [[nodiscard]] const Weights& other_weights() const { return other_weights_; }

  // A conv's kernel in the layout that a primitive wants. Each layout is packed once.
  dnnl::memory kernel(NodeId conv, const dnnl::memory::desc& layout);
  [[nodiscard]] const std::vector<float>& bias(NodeId conv) const {
    return convs_.at(conv)->folded.bias;
  }
  // In int8, what each output's sum is multiplied by.
  [[nodiscard]] const std::vector<float>& scales(NodeId conv) const {
    return convs_.at(conv)->scales;
  }

 private:
  struct Conv {
    FoldedConv folded;
    std::vector<std::int8_t> levels = {};  // In int8, in place of the folded kernel.
    std::vector<float> scales = {};
    std::vector<dnnl::memory> packed = {};
  };
  [[nodiscard]] Conv prepare_conv(const FusedStep& step, const Weights& weights,
                                  const Calibration& calibration) const;

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  Graph graph_;
  std::vector<FusedStep> steps_;
  Precision precision_;
  std::map<NodeId, QuantisedMap> quantised_maps_;
  Weights other_weights_;
  std::map<NodeId, std::shared_ptr<Conv>> convs_;
  std::mutex mutex_;
};

}  // namespace fovea::cpu
