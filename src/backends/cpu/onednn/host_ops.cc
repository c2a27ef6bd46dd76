#include "backends/cpu/onednn/host_ops.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "backends/cpu/onednn/kernels.h"
#include "base/thread_pool.h"

namespace fovea::cpu {
namespace {

// As a type whose order is that of the values.
template <typename Value>
Value comparable(Value value) {
  return value;
}
float comparable(std::uint16_t bf16) { return std::bit_cast<float>(std::uint32_t{bf16} << 16U); }

template <typename Value>
void keep_larger(Value* maxima, const Value* others, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    maxima[i] = comparable(others[i]) > comparable(maxima[i]) ? others[i] : maxima[i];
  }
}

}  // namespace

op::Conv sub_pixel_conv(const op::Conv& transposed) {
  const int taps = transposed.window.kernel / transposed.window.stride;
  return {.window = {.kernel = taps, .stride = 1, .padding = taps - 1}, .bias = true};
}

// Before the padding is cut off, pixel s * i + phase is the sum over j of input i - j times tap
// s * j + phase. The conv's taps therefore run backwards.
FoldedConv sub_pixel_weights(const Node& transposed, const Weights& weights) {
  const Tensor& taps = weights.at(transposed.name + ".weight");  // [in, out, y, x]
  const auto& attributes = transposed.as<op::Conv>();
  const std::int64_t side = attributes.window.kernel;
  const int stride = attributes.window.stride;
  FoldedConv conv;
  conv.kernel.reserve(taps.values.size());
  for (int phase = 0; phase < stride * stride; ++phase) {
    for (int out = 0; out < transposed.channels; ++out) {
      conv.bias.push_back(attributes.bias ? weights.at(transposed.name + ".bias").values[out] : 0);
      for (std::int64_t in = 0; in < taps.shape[0]; ++in) {
        const float* own = &taps.values[(in * transposed.channels + out) * side * side];
        for (auto y = side - stride + phase / stride; y >= 0; y -= stride) {
          for (auto x = side - stride + phase % stride; x >= 0; x -= stride) {
            conv.kernel.push_back(own[y * side + x]);
          }
        }
      }
    }
  }
  return conv;
}

template <typename Value>
void depth_to_space(MapView<Value> phases, Window window, MapView<Value> out) {
  const int stride = window.stride;
  fork_join(out.size.height, [&](int y) {
    const int v = y + window.padding;
    for (int x = 0; x < out.size.width; ++x) {
      const int u = x + window.padding;
      const std::ptrdiff_t phase = v % stride * stride + u % stride;
      std::copy_n(phases.at(u / stride, v / stride) + phase * out.channels, out.channels,
                  out.at(x, y));
    }
  });
}

template <typename Value>
void max_unpool(MapView<Value> in, MapView<Value> source, int side, MapView<Value> out) {
  std::fill(out.values, out.at(0, out.size.height), Value());
  fork_join(in.size.height, [&](int y) {
    for (int x = 0; x < in.size.width; ++x) {
      for (int channel = 0; channel < in.channels; ++channel) {
        const Value* largest = source.at(side * x, side * y) + channel;
        for (int down = 0; down < side; ++down) {
          for (int across = 0; across < side; ++across) {
            const Value* other = source.at(side * x + across, side * y + down) + channel;
            largest = comparable(*other) > comparable(*largest) ? other : largest;
          }
        }
        out.values[largest - source.values] = in.at(x, y)[channel];
      }
    }
  });
}

template <typename Value>
void concatenate(std::span<const MapView<Value>> parts, MapView<Value> out) {
  Value* next = out.values;
  for (std::size_t pixel = 0; pixel < out.size.area(); ++pixel) {
    for (const MapView<Value>& part : parts) {
      next = std::copy_n(part.values + pixel * part.channels, part.channels, next);
    }
  }
}

template <typename Value>
void max_pool(MapView<Value> in, Window window, MapView<Value> out) {
  fork_join(out.size.height, [&](int y) {
    for (int x = 0; x < out.size.width; ++x) {
      const int left = x * window.stride;
      const int top = y * window.stride;
      std::copy_n(in.at(left, top), in.channels, out.at(x, y));
      for (int tap = 1; tap < window.kernel * window.kernel; ++tap) {
        keep_larger(out.at(x, y),
                    in.at(left + tap % window.kernel * window.dilation,
                          top + tap / window.kernel * window.dilation),
                    in.channels);
      }
    }
  });
}

template <typename Value>
void maxout(MapView<Value> in, MapView<Value> out) {
  for (int y = 0; y < out.size.height; ++y) {
    for (int x = 0; x < out.size.width; ++x) {
      std::copy_n(in.at(x, y), out.channels, out.at(x, y));
      keep_larger(out.at(x, y), in.at(x, y) + out.channels, out.channels);
    }
  }
}

template <typename Value>
void crop(MapView<Value> in, int left, MapView<Value> out) {
  for (int y = 0; y < out.size.height; ++y) {
    std::copy(in.at(left, y), in.at(left + out.size.width, y), out.at(0, y));
  }
}

void average(std::span<const MapView<float>> parts, MapView<float> out) {
  for (std::size_t i = 0; i < out.size.area() * out.channels; ++i) {
    float sum = 0;
    for (const MapView<float>& part : parts) sum += part.values[i];
    out.values[i] = sum / static_cast<float>(parts.size());
  }
}

template <typename Byte>
void channel_means(MapView<Byte> in, std::span<const float> scales, MapView<float> out) {
  std::vector<std::int32_t> sums(in.channels);
  sum_channels(std::span<const Byte>(in.values, in.size.area() * in.channels), sums);
  const float per_pixel = 1 / static_cast<float>(in.size.area());
  for (int c = 0; c < in.channels; ++c)
    out.values[c] = static_cast<float>(sums[c]) * per_pixel * scales[c];
}

template void channel_means(MapView<std::int8_t>, std::span<const float>, MapView<float>);
template void channel_means(MapView<std::uint8_t>, std::span<const float>, MapView<float>);

using Bf16Map = MapView<std::uint16_t>;
template void depth_to_space(MapView<float>, Window, MapView<float>);
template void depth_to_space(Bf16Map, Window, Bf16Map);
template void depth_to_space(MapView<std::int8_t>, Window, MapView<std::int8_t>);
template void depth_to_space(MapView<std::uint8_t>, Window, MapView<std::uint8_t>);
template void max_unpool(MapView<float>, MapView<float>, int, MapView<float>);
template void max_unpool(Bf16Map, Bf16Map, int, Bf16Map);
template void max_pool(MapView<float>, Window, MapView<float>);
template void max_pool(Bf16Map, Window, Bf16Map);
template void max_pool(MapView<std::int8_t>, Window, MapView<std::int8_t>);
template void max_pool(MapView<std::uint8_t>, Window, MapView<std::uint8_t>);
template void maxout(MapView<float>, MapView<float>);
template void maxout(Bf16Map, Bf16Map);
template void crop(MapView<float>, int, MapView<float>);
template void crop(Bf16Map, int, Bf16Map);
template void concatenate(std::span<const MapView<float>>, MapView<float>);
template void concatenate(std::span<const Bf16Map>, Bf16Map);

}  // namespace fovea::cpu
