#include "backends/cpu/postprocess.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "base/overloaded.h"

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
    FilteredRows rows(map, across, down);
    for (int y = 0; y < out.size.height; ++y) std::ranges::copy(rows.row(y), out.at(0, y));
  };
}

void log_odds(View in, View out) {
  for (std::size_t i = 0; i < out.size.area(); ++i)
    out.values[i] = in.values[2 * i + 1] - in.values[2 * i];
}

void subtract_min(View in, View out) {
  const float least = std::ranges::min(values(in));
  std::ranges::transform(values(in), out.values, [least](float value) { return value - least; });
}

void spatial_softmax(View in, View out) {
  const float most = std::ranges::max(values(in));
  std::ranges::transform(values(in), out.values,
                         [most](float value) { return std::exp(value - most); });
  normalise(values(out));
}

}  // namespace

PostprocessKernel postprocess_kernel(const Node& node, const Weights& weights, Size size) {
  const auto scalar = [&] { return weights.at(node.name).values.at(0); };
  return std::visit<PostprocessKernel>(
      Overloaded{
          [](op::LogOdds) { return log_odds; },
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

}  // namespace fovea::cpu
