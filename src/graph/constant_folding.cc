#include "graph/constant_folding.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

namespace fovea {
namespace {

// PyTorch's bicubic, which vision transformers learned with: a = -0.75, edges repeated, and no
// antialiasing.
std::array<std::pair<int, float>, 4> cubic_taps(int output, int outputs, int inputs) {
  const double place = (output + 0.5) * inputs / outputs - 0.5;
  std::array<std::pair<int, float>, 4> taps;
  for (int input = static_cast<int>(std::floor(place)) - 1; auto& tap : taps) {
    const double d = std::abs(input - place);
    const double weight =
        d <= 1 ? (1.25 * d - 2.25) * d * d + 1 : -0.75 * (d - 1) * (d - 2) * (d - 2);
    tap = {std::clamp(input++, 0, inputs - 1), static_cast<float>(weight)};
  }
  return taps;
}

// The ends shrink as the picture grows, until together they are as long as a screen is high.
AxisFilter bias_filter(int inputs, int length, int breadth) {
  const double aspect = static_cast<double>(length) / breadth;
  if (aspect <= 2) return resize_filter(inputs, length, Interpolation::cubic);
  const int half = static_cast<int>(breadth * std::max(0.375, 2 / aspect));
  AxisFilter filter = resize_filter(inputs, 2 * half + 1, Interpolation::cubic);
  const std::vector<float> middle(filter.weights_of(half).begin(), filter.weights_of(half).end());
  const int extra = length - filter.outputs();
  std::vector<float> repeated;
  for (int i = 0; i < extra; ++i) repeated.insert(repeated.end(), middle.begin(), middle.end());
  filter.weights.insert(filter.weights.begin() + std::ssize(middle) * half, repeated.begin(),
                        repeated.end());
  filter.first.insert(filter.first.begin() + half, extra, int{filter.first[half]});
  return filter;
}

}  // namespace

// (conv(x) + b - mean) * s + shift, with s = scale / sqrt(variance + epsilon), is a conv with its
// kernel times s and the bias (b - mean) * s + shift.
FoldedConv fold_conv(const Node& node, const Weights& weights) {
  const auto& conv = node.as<op::Conv>();
  FoldedConv folded{weights.at(node.name + ".weight").values, std::vector<float>(node.channels)};
  if (conv.bias) folded.bias = weights.at(node.name + ".bias").values;
  const std::size_t fan_in = folded.kernel.size() / folded.bias.size();
  const auto multiply = [&](std::size_t c, float s) {
    for (float& weight : std::span(folded.kernel).subspan(c * fan_in, fan_in)) weight *= s;
    folded.bias[c] *= s;
  };
  if (!conv.norm.empty()) {
    const std::vector<float>& scale = weights.at(conv.norm + ".weight").values;
    const std::vector<float>& shift = weights.at(conv.norm + ".bias").values;
    const std::vector<float>& mean = weights.at(conv.norm + ".running_mean").values;
    const std::vector<float>& variance = weights.at(conv.norm + ".running_var").values;
    for (std::size_t c = 0; c < folded.bias.size(); ++c) {
      folded.bias[c] -= mean[c];
      multiply(c, scale[c] / std::sqrt(variance[c] + kBatchNormEpsilon));
      folded.bias[c] += shift[c];
    }
  }
  if (!conv.layer_scale.empty()) {
    for (std::size_t c = 0; const float s : weights.at(conv.layer_scale).values) multiply(c++, s);
  }
  return folded;
}

Tensor interpolate_embeddings(const Node& tokens, const Weights& weights, Size grid) {
  const int side = tokens.as<op::ToTokens>().embedded_side;
  const auto channels = static_cast<std::size_t>(tokens.channels);
  const std::vector<float>& stored = weights.at(tokens.name + ".position_embeddings").values;
  Tensor out{{static_cast<std::int64_t>(1 + grid.area()), tokens.channels},
             weights.at(tokens.name + ".cls_token").values};
  out.values.resize(element_count(out.shape));
  const auto add = [&](std::size_t token, std::size_t place, float weight) {
    for (std::size_t c = 0; c < channels; ++c) {
      out.values[token * channels + c] += weight * stored[place * channels + c];
    }
  };
  add(0, 0, 1);
  for (int y = 0, token = 1; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x, ++token) {
      for (const auto& [row, down] : cubic_taps(y, grid.height, side)) {
        for (const auto& [column, across] : cubic_taps(x, grid.width, side)) {
          add(token, 1 + row * side + column, down * across);
        }
      }
    }
  }
  return out;
}

Map stretch_centre_bias(const Map& bias, Size size) {
  return filter(bias, bias_filter(bias.size.width, size.width, size.height),
                bias_filter(bias.size.height, size.height, size.width));
}

Tensor stretch_centre_biases(const Tensor& biases, Size size) {
  Tensor stretched{{biases.shape[0], size.height, size.width}, {}};
  Map bias({static_cast<int>(biases.shape[2]), static_cast<int>(biases.shape[1])});
  for (std::size_t first = 0; first < biases.values.size(); first += bias.values.size()) {
    std::copy_n(&biases.values[first], bias.values.size(), bias.values.begin());
    std::ranges::copy(stretch_centre_bias(bias, size).values, std::back_inserter(stretched.values));
  }
  return stretched;
}

}  // namespace fovea
