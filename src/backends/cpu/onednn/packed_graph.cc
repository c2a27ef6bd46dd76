#include "backends/cpu/onednn/packed_graph.h"

#include <string>
#include <utility>

#include "backends/cpu/onednn/host_ops.h"
#include "backends/cpu/onednn/threads.h"
#include "imgproc/cpu_features.h"

namespace fovea::cpu {

PackedGraph::PackedGraph(const Graph& graph, const Weights& weights, Precision precision,
                         const Calibration& calibration)
    : graph_(graph), steps_(fuse(graph)), precision_(precision) {
  if (precision == Precision::int8) quantised_maps_ = quantise_maps(graph, steps_, calibration);
  std::map<std::string, std::shared_ptr<Conv>> by_name;
  for (const FusedStep& step : steps_) {
    const Node& node = graph.nodes()[step.head];
    if (!node.is<op::Conv>()) {
      for (const Parameter& own : graph.parameters(node))
        other_weights_[own.name] = weights.at(own.name);
      if (node.is<op::Postprocess>() && !node.name.empty())
        other_weights_[node.name] = weights.at(node.name);
      continue;
    }
    // In int8, nodes of one name differ by the scales of their maps.
    std::shared_ptr<Conv>& conv = by_name[node.name];
    if (!conv || precision == Precision::int8)
      conv = std::make_shared<Conv>(prepare_conv(step, weights, calibration));
    convs_[step.head] = conv;
  }
}

PackedGraph::Conv PackedGraph::prepare_conv(const FusedStep& step, const Weights& weights,
                                            const Calibration& calibration) const {
  const Node& node = graph_.nodes()[step.head];
  const auto& attributes = node.as<op::Conv>();
  Conv conv{attributes.transposed ? sub_pixel_weights(node, weights) : fold_conv(node, weights)};
  if (quantised(step.inputs[0]) == nullptr) return conv;
  const QuantisedMap& in = quantised_maps_.at(step.inputs[0]);
  const QuantisedMap* out =
      post_ops_commute_with_scaling(graph_, step) ? stored_in_int8(step.result) : nullptr;
  // Without VNNI, two products are summed in 16 bits, which weights of 7 bits cannot overflow. For
  // a signed input, oneDNN halves the weights itself.
  const bool has_vnni = cpu_features().dot_product;
  conv.scales =
      quantise_conv(conv.folded, attributes.groups, in, calibration.at(step.inputs[0]).mean, out,
                    has_vnni || in.is_signed ? 127 : 63);
  const std::vector<float> whole_numbers = std::exchange(conv.folded.kernel, {});
  conv.levels.assign(whole_numbers.begin(), whole_numbers.end());
  return conv;
}

dnnl::memory::data_type PackedGraph::float_type() const {
  const bool is_bf16 =
      precision_ == Precision::bf16 || (precision_ == Precision::int8 && cpu_features().bf16);
  return is_bf16 ? dnnl::memory::data_type::bf16 : dnnl::memory::data_type::f32;
}

const QuantisedMap* PackedGraph::quantised(NodeId map) const {
  const auto found = quantised_maps_.find(map);
  return found == quantised_maps_.end() ? nullptr : &found->second;
}

const QuantisedMap* PackedGraph::stored_in_int8(NodeId map) const {
  const QuantisedMap* found = quantised(map);
  return found != nullptr && found->is_stored ? found : nullptr;
}

dnnl::memory PackedGraph::kernel(NodeId conv, const dnnl::memory::desc& layout) {
  using dnnl::memory;
  const std::scoped_lock lock(mutex_);
  Conv& own = *convs_.at(conv);
  for (const dnnl::memory& packed : own.packed) {
    if (packed.get_desc() == layout) return packed;
  }
  const auto tag = layout.get_ndims() == 5 ? memory::format_tag::goihw : memory::format_tag::oihw;
  memory plain = own.levels.empty() ? memory({layout.get_dims(), memory::data_type::f32, tag},
                                             engine_, own.folded.kernel.data())
                                    : memory({layout.get_dims(), memory::data_type::s8, tag},
                                             engine_, own.levels.data());
  dnnl::memory packed(layout, engine_);
  dnnl::stream stream = make_stream(engine_);
  dnnl::reorder(plain, packed).execute(stream, plain, packed);
  stream.wait();
  return own.packed.emplace_back(packed);
}

}  // namespace fovea::cpu
