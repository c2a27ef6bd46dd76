#include "backends/cpu/packing.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "backends/cpu/layer_plan.h"
#include "base/fail.h"
#include "graph/constant_folding.h"

namespace fovea::cpu {
namespace {

constexpr float kLowestLevel = std::numeric_limits<Level>::min();

// real = (stored - zero) * scale
struct Encoding {
  float scale = 1;
  float zero = 0;
  float mean = 0;                                         // Of the real values.
  float least = -std::numeric_limits<float>::infinity();  // That they can have.
};
using Encodings = std::vector<Encoding>;  // By channel.

float least_of(Curve curve) {
  if (curve == Curve::none) return Encoding().least;
  return curve == Curve::hard_swish ? -0.375F : 0;
}

Encodings quantised(const ChannelStatistics& statistics, float least) {
  const std::vector<float> peaks = widen_ranges(statistics.abs_max);
  Encodings channels;
  for (std::size_t c = 0; c < peaks.size(); ++c) {
    const float high = peaks[c];
    const float low = std::max(least, -high);
    const float scale = (high - low) / 255;
    channels.push_back({scale, kLowestLevel + std::ceil(-low / scale), statistics.mean[c], least});
  }
  return channels;
}

struct RoundedFilter {
  float scale;
  float bias;  // It takes off the inputs' zeros, and the mean error (Nagel et al. 2019).
};

// Without VNNI, x86 sums each two products in 16 bits. So a pair of weights of one sign may not add
// up to more than 128.
RoundedFilter round_filter(std::span<float> filter, std::span<const Encoding> inputs) {
  for (std::size_t i = 0; i < filter.size(); ++i) filter[i] *= inputs[i].scale;
  float range = 1e-20F;
  for (std::size_t i = 0; i < filter.size(); i += 2) {
    const float a = filter[i];
    const float b = filter[i + 1];
    range = std::max({range, std::abs(a), std::abs(b), std::abs(a + b)});
  }
  const float scale = range / 127;
  double offset = 0;
  for (std::size_t i = 0; i < filter.size(); ++i) {
    const float exact = filter[i] / scale;
    filter[i] = std::nearbyint(exact);
    offset += filter[i] * inputs[i].zero + (filter[i] - exact) * inputs[i].mean / inputs[i].scale;
  }
  return {scale, static_cast<float>(-offset * scale)};
}

class Packer {
 public:
  Packer(const Normalisation& normalisation, LayerPlan plan)
      : plan_(std::move(plan)), encodings_(plan_.maps.size()), block_(1) {
    for (std::size_t c = 0; c < 3; ++c) {
      encodings_[Graph::kInput].push_back({.scale = 1 / (255 * normalisation.deviation.at(c)),
                                           .zero = kLowestLevel + 255 * normalisation.mean.at(c)});
    }
  }

  PackedNetwork pack(const Graph& graph, const Weights& weights,
                     const Calibration& calibration) && {
    for (std::size_t i = 0; i < plan_.layers.size(); ++i) {
      PackedLayer& layer = plan_.layers[i];
      const Node& node = graph.nodes()[plan_.steps[i].head];
      float least =
          node.is<op::Conv>() ? least_of(layer.curve) : encodings_[layer.input].front().least;
      if (layer.kind == PackedLayer::Kind::gate && !is_fraction(layer.other))
        least = least_of(Curve::none);
      encodings_[layer.output] =
          plan_.maps[layer.output].is_float != 0
              ? Encodings(plan_.maps[layer.output].channels, {.least = least})
              : quantised(calibration.at(layer.output), least);
      if (layer.kind == PackedLayer::Kind::conv) {
        pack_conv(fold_conv(node, weights), layer);
      } else if (layer.kind == PackedLayer::Kind::depthwise) {
        pack_depthwise(fold_conv(node, weights), layer);
      } else if (layer.kind != PackedLayer::Kind::resize) {
        pack_rescaling(layer);
      }
    }
    const PackedHeader header{append(plan_.maps), static_cast<std::uint32_t>(plan_.maps.size()),
                              append(plan_.layers), static_cast<std::uint32_t>(plan_.layers.size()),
                              graph.output()};
    std::memcpy(block_.data(), &header, sizeof header);
    return std::move(block_);
  }

 private:
  [[nodiscard]] bool is_fraction(int map) const {
    return std::ranges::find(plan_.layers, map, &PackedLayer::output)->curve == Curve::unit_clamp;
  }

  template <typename T>
  std::uint32_t append(const std::vector<T>& values) {
    const std::size_t first = block_.size();
    const std::size_t bytes = values.size() * sizeof(T);
    block_.resize(first + (bytes + sizeof(CacheLine) - 1) / sizeof(CacheLine));
    std::memcpy(block_[first].bytes.data(), values.data(), bytes);
    return first * sizeof(CacheLine);
  }

  // From each output's real value, sum * scales[c] + biases[c], to what the layer stores.
  void add_constants(const std::vector<float>& scales, const std::vector<float>& biases,
                     PackedLayer& layer) {
    std::vector<PanelConstants> panels(plan_.maps[layer.output].panels());
    for (std::size_t c = 0; c < scales.size(); ++c) {
      const Encoding out = encodings_[layer.output][c];
      const Encoding residual = layer.other >= 0 ? encodings_[layer.other][c] : Encoding();
      float gain = 1 / out.scale;
      float shift = out.zero;
      if (layer.curve == Curve::hard_swish) {
        gain = std::sqrt(gain / 6);
        shift = 0;
      } else if (layer.curve == Curve::unit_clamp) {
        gain = 1.0F / 6;
        shift = 0.5F;
      }
      PanelConstants& own = panels[c / kPanel];
      const std::size_t lane = c % kPanel;
      own.scale.at(lane) = scales[c] * gain;
      own.bias.at(lane) = (biases[c] - residual.zero * residual.scale) * gain + shift;
      own.residual_scale.at(lane) = residual.scale * gain;
      own.knee.at(lane) = 3 * gain;
      own.zero.at(lane) = out.zero;
    }
    layer.constants = append(panels);
  }

  // The order in which the kernels read a window: row by row, as whole words. Each entry is an
  // index into a filter, [channel, y, x], or -1 for a byte that only fills a word.
  [[nodiscard]] std::vector<int> reading_order(const PackedLayer& layer) const {
    const PackedMap in = plan_.maps[layer.input];
    const int side = layer.kernel;
    std::vector<int> order;
    for (int tap = 0; tap < side * side; ++tap) {
      for (int c = 0; c < in.channels; ++c) order.push_back(c * side * side + tap);
      // A picture's pixels lie side by side, so only the end of a row is filled.
      const bool ends_word = layer.input != Graph::kInput || tap % side == side - 1;
      while (in.is_float == 0 && ends_word && order.size() % 4 != 0) order.push_back(-1);
    }
    return order;
  }

  void pack_conv(FoldedConv conv, PackedLayer& layer) {
    const bool is_float = plan_.maps[layer.input].is_float != 0;
    const std::vector<int> order = reading_order(layer);
    const std::size_t outputs = conv.bias.size();
    const std::size_t fan_in = conv.kernel.size() / outputs;
    const std::size_t per_word = is_float ? 1 : 4;
    Encodings inputs;
    for (const int i : order)
      inputs.push_back(i < 0 ? Encoding()
                             : encodings_[layer.input][i / layer.kernel / layer.kernel]);

    std::vector<float> packed(order.size() * kPanel * plan_.maps[layer.output].panels());
    std::vector<float> scales(outputs, 1);
    std::vector<float> filter(order.size());
    for (std::size_t c = 0; c < outputs; ++c) {
      for (std::size_t i = 0; i < order.size(); ++i)
        filter[i] = order[i] < 0 ? 0 : conv.kernel[c * fan_in + order[i]];
      if (!is_float) {
        const RoundedFilter rounded = round_filter(filter, inputs);
        scales[c] = rounded.scale;
        conv.bias[c] += rounded.bias;
      }
      float* lane = &packed[c / kPanel * kPanel * order.size() + c % kPanel * per_word];
      for (std::size_t i = 0; i < order.size(); i += per_word)
        std::copy_n(&filter[i], per_word, lane + i * kPanel);
    }
    layer.weights =
        is_float ? append(packed) : append(std::vector<std::int8_t>(packed.begin(), packed.end()));
    add_constants(scales, conv.bias, layer);
    add_padding(layer);
  }

  void add_padding(PackedLayer& layer) {
    const PackedMap in = plan_.maps[layer.input];
    std::vector<Level> zeros(in.panels() * in.pixel_bytes());
    for (int c = 0; c < in.channels && in.is_float == 0; ++c)
      zeros[c] = static_cast<Level>(std::lround(
          std::clamp(encodings_[layer.input][c].zero, kLowestLevel, kLowestLevel + 255)));
    layer.padding = append(zeros);
  }

  void pack_depthwise(const FoldedConv& conv, PackedLayer& layer) {
    const std::size_t taps = conv.kernel.size() / conv.bias.size();
    std::vector<float> packed(taps * kPanel * plan_.maps[layer.output].panels());
    for (std::size_t i = 0; i < conv.kernel.size(); ++i) {
      const std::size_t c = i / taps;
      // A dead channel's products would be subnormal, which is slow.
      if (std::abs(conv.kernel[i]) > 1e-15F)
        packed[(c / kPanel * taps + i % taps) * kPanel + c % kPanel] = conv.kernel[i];
    }
    layer.weights = append(packed);
    add_constants(std::vector<float>(conv.bias.size(), 1), conv.bias, layer);
  }

  // For a pool, a gate or a copy in floats: level * scale + bias is in the output's steps, less its
  // zero.
  void pack_rescaling(PackedLayer& layer) {
    std::vector<PanelConstants> panels(plan_.maps[layer.output].panels());
    for (std::size_t c = 0; const Encoding& in : encodings_[layer.input]) {
      const Encoding out = encodings_[layer.output][c];
      PanelConstants& own = panels[c / kPanel];
      own.scale.at(c % kPanel) = in.scale / out.scale;
      own.bias.at(c % kPanel) = -in.zero * in.scale / out.scale;
      own.zero.at(c++ % kPanel) = out.zero;
    }
    layer.constants = append(panels);
  }

  LayerPlan plan_;
  std::vector<Encodings> encodings_;  // By map.
  PackedNetwork block_;
};

}  // namespace

bool can_pack(const Graph& graph, const Calibration& calibration) {
  return plan_layers(graph, calibration).has_value();
}

PackedNetwork pack_network(const Normalisation& normalisation, const Graph& graph,
                           const Weights& weights, const Calibration& calibration) {
  std::optional<LayerPlan> plan = plan_layers(graph, calibration);
  if (!plan) fail(ErrorCode::invalid_argument, "the fused kernels cannot run this network.");
  return Packer(normalisation, std::move(*plan)).pack(graph, weights, calibration);
}

}  // namespace fovea::cpu
