#include "backends/cpu/postprocess.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "backends/cpu/recent.h"
#include "base/overloaded.h"
#include "graph/constant_folding.h"
#include "graph/dataflow.h"
#include "imgproc/kernels.h"

namespace fovea::cpu {
namespace {

using View = MapView<float>;

std::span<float> values(View map) { return {map.values, map.size.area()}; }

template <typename Function>
PostprocessKernel elementwise(Function function) {
  return
      [function](View in, View out) { std::ranges::transform(values(in), out.values, function); };
}

PostprocessKernel separable(AxisFilter across, AxisFilter down) {
  return [across = std::move(across), down = std::move(down)](View in, View out) {
    Map map(in.size);
    std::ranges::copy(values(in), map.values.begin());
    const FilteredRows rows(map, across, down);
    for (int y = 0; y < out.size.height; ++y) rows.write_row(y, {out.at(0, y), out.at(0, y + 1)});
  };
}

void log_odds(View in, View out) {
  for (std::size_t i = 0; i < out.size.area(); ++i)
    out.values[i] = in.values[2 * i + 1] - in.values[2 * i];
}

void mix_biases(const Tensor& biases, View in, View out) {
  const std::size_t cells = out.size.area();
  for (std::size_t i = 0; i < cells; ++i) out.values[i] = in.values[i * in.channels];
  for (std::int64_t k = 0; k < biases.shape[0]; ++k) {
    float sum = 0;
    for (std::size_t i = 0; i < cells; ++i) sum += in.values[i * in.channels + 1 + k];
    const float mean = sum / static_cast<float>(cells);
    for (std::size_t i = 0; i < cells; ++i) out.values[i] += mean * biases.values[k * cells + i];
  }
}

void subtract_min(View in, View out) {
  const float least = std::ranges::min(values(in));
  std::ranges::transform(values(in), out.values, [least](float value) { return value - least; });
}

void spatial_softmax(View in, View out) {
  exponentiate(values(in), -find_range(values(in)).most, out.values);
  normalise(values(out));
}

class PostprocessGraph : public CompiledGraph {
 public:
  PostprocessGraph(Graph graph, Weights weights)
      : graph_(std::move(graph)), weights_(std::move(weights)) {}

  [[nodiscard]] Outputs run(const InputWriter& write_input, Size size,
                            int /*threads*/) const override {
    const auto kernels = kernels_.get(size, [&] { return make_kernels(size); });
    const std::vector<Size> sizes = graph_.sizes(size);
    std::vector<Tensor> maps(sizes.size());
    const auto view = [&](NodeId id) {
      maps[id].shape = {sizes[id].height, sizes[id].width, graph_.channels(id)};
      maps[id].values.resize(element_count(maps[id].shape));
      return View{maps[id].values.data(), sizes[id], graph_.channels(id)};
    };
    view(Graph::kInput);
    write_input(maps[Graph::kInput].values);
    for (const auto& [id, kernel] : *kernels) kernel(view(graph_.nodes()[id].inputs[0]), view(id));
    Outputs outputs;
    for (const auto& [name, id] : graph_.outputs()) outputs[name] = maps[id];
    return outputs;
  }

  [[nodiscard]] Precision precision() const override { return Precision::fp32; }

 private:
  using Kernels = std::map<NodeId, PostprocessKernel>;

  [[nodiscard]] Kernels make_kernels(Size input) const {
    const std::vector<Size> sizes = graph_.sizes(input);
    const Dataflow dataflow(graph_);
    Kernels kernels;
    for (NodeId id = 1; id <= graph_.last(); ++id) {
      const Node& node = graph_.nodes()[id];
      if (dataflow.is_live(id))
        kernels[id] = postprocess_kernel(node, weights_, sizes[node.inputs[0]]);
    }
    return kernels;
  }

  Graph graph_;
  Weights weights_;
  mutable Recent<Size, Kernels> kernels_;
};

}  // namespace

PostprocessKernel postprocess_kernel(const Node& node, const Weights& weights, Size size) {
  const auto scalar = [&] { return weights.at(node.name).values.at(0); };
  return std::visit<PostprocessKernel>(
      Overloaded{
          [](op::LogOdds) { return log_odds; },
          [&](op::MixBiases) {
            return std::bind_front(mix_biases, stretch_centre_biases(weights.at(node.name), size));
          },
          [&](op::GaussianBlur blur) {
            return separable(blur.filter(size.width, scalar()), blur.filter(size.height, scalar()));
          },
          [&](op::Upsample upsample) {
            return separable(upsample.filter(size.width), upsample.filter(size.height));
          },
          [&](op::Gain) { return elementwise([gain = scalar()](float v) { return gain * v; }); },
          [&](op::AddCentreBias) {
            return [bias = stretch_centre_bias(to_map(weights.at(node.name)), size)](View in,
                                                                                     View out) {
              std::ranges::transform(values(in), bias.values, out.values, std::plus());
            };
          },
          [](op::Affine affine) {
            return elementwise(
                [affine](float v) { return static_cast<float>(affine.scale * v + affine.shift); });
          },
          [](op::Sigmoid) { return elementwise([](float v) { return 1 / (1 + std::exp(-v)); }); },
          [](op::Clip) { return elementwise([](float v) { return std::clamp(v, 0.0F, 1.0F); }); },
          [](op::Step) { return elementwise([](float v) { return v > 0 ? 1.0F : 0.0F; }); },
          [](op::SubtractMin) { return subtract_min; },
          [](op::SpatialSoftmax) { return spatial_softmax; }},
      node.as<op::Postprocess>());
}

std::shared_ptr<const CompiledGraph> compile_postprocess(const Graph& graph, Weights weights) {
  return std::make_shared<PostprocessGraph>(graph, std::move(weights));
}

}  // namespace fovea::cpu
