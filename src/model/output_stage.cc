#include "model/output_stage.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "base/fail.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

void require_finite(const std::vector<float>& values) {
  if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) return;
  fail(ErrorCode::internal, "the model gave NaN or infinity. Train it again at a lower rate.");
}

Map refined(const Map& map, int times, Interpolation interpolation) {
  return resize(map, {map.size.width * times, map.size.height * times}, interpolation);
}

Map sigmoid(Map map, double shift) {
  for (float& value : map.values) value = 1 / (1 + std::exp(static_cast<float>(shift) - value));
  return map;
}

Map clipped(Map map, double scale = 1, double offset = 0) {
  for (float& v : map.values) v = static_cast<float>(std::clamp(scale * v + offset, 0.0, 1.0));
  return map;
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

Map salient_less_background(const Tensor& logits) {
  Map margin({static_cast<int>(logits.shape[1]), static_cast<int>(logits.shape[0])});
  for (std::size_t i = 0; i < margin.values.size(); ++i) {
    margin.values[i] = logits.values[2 * i + 1] - logits.values[2 * i];
  }
  return margin;
}

Map stretched_bias(const Map& bias, Size size) {
  return filter(bias, bias_filter(bias.size.width, size.width, size.height),
                bias_filter(bias.size.height, size.height, size.width));
}

void OutputStage::validate() const {
  const bool sound = blur >= 0 && blur <= 256 && std::isfinite(gain) && std::isfinite(shift) &&
                     std::isfinite(threshold) && std::isfinite(offset) && refine >= 1 &&
                     refine <= 16;
  if (!sound) fail(ErrorCode::corrupt, "its output stage is out of range");
}

Saliency OutputStage::read(const Tensor& logits) const {
  require_finite(logits.values);
  if (kind == OutputKind::density) return {density(to_map(logits))};
  if (kind == OutputKind::sigmoid) {
    return {clipped(refined(sigmoid(to_map(logits), 0), refine, Interpolation::cubic))};
  }
  if (kind == OutputKind::stretched) {
    Map map = fovea::blur(to_map(logits), blur, Border::mirror);
    const float least = std::ranges::min(map.values);
    for (float& value : map.values) value -= least;
    return {map};
  }
  if (kind == OutputKind::clipped) {
    const Map levels = clipped(to_map(logits), kClippedScale, offset);
    return {clipped(
        fovea::blur(refined(levels, refine, Interpolation::cubic), blur * refine, Border::mirror))};
  }
  Map margin = salient_less_background(logits);
  for (float& value : margin.values) value -= static_cast<float>(threshold);
  if (kind == OutputKind::soft_mask) {
    return {sigmoid(refined(margin, refine, Interpolation::linear), shift - threshold), margin};
  }
  Map mask = margin;
  for (float& value : mask.values) value = value > 0 ? 1 : 0;
  std::ranges::transform(mask.values, margin.values.begin(), [](float v) { return v - 0.5F; });
  return {fovea::blur(mask, blur, Border::zero, static_cast<int>(std::lround(2 * blur))), margin};
}

Map OutputStage::density(const Map& logits) const {
  Map out = refined(fovea::blur(logits, blur, Border::renormalise), refine, Interpolation::cubic);
  const Map bias = stretched_bias(centre_bias, out.size);
  for (std::size_t i = 0; i < out.values.size(); ++i) {
    out.values[i] = static_cast<float>(gain) * out.values[i] + bias.values[i];
  }
  require_finite(out.values);
  const float peak = std::ranges::max(out.values);
  for (float& value : out.values) value = std::exp(value - peak);
  normalise(out);
  return out;
}

}  // namespace fovea
