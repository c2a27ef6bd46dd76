#include "imgproc/resample.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <numeric>
#include <utility>

#include "imgproc/simd.h"

namespace fovea {
namespace {

double triangle(double d) { return std::max(0.0, 1 - std::abs(d)); }

double catmull_rom(double d) {
  d = std::abs(d);
  if (d <= 1) return (1.5 * d - 2.5) * d * d + 1;
  return d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

// The input that stands for `index`, which may be past an end.
int folded(int index, int length, Border border) {
  if (border == Border::replicate || length == 1) return std::clamp(index, 0, length - 1);
  const int repeated = border == Border::mirror ? 1 : 0;
  const int period = 2 * (length - 1 + repeated);
  const int phase = (index % period + period) % period;
  return phase < length ? phase : period - repeated - phase;
}

// Adds an output that weighs the inputs from `start` on by `kernel`, which may overhang the axis.
template <typename Weight>
void add_output(BasicFilter<Weight>& filter, int inputs, int start, std::span<const double> kernel,
                Border border) {
  const int first = std::clamp(start, 0, inputs - filter.taps);
  filter.first.push_back(first);
  filter.weights.resize(filter.weights.size() + filter.taps);
  const std::span<Weight> weights = std::span(filter.weights).last(filter.taps);

  double total = 0;
  int input = start;
  for (const double weight : kernel) {
    const bool inside = input >= 0 && input < inputs;
    if (inside || (border != Border::zero && border != Border::renormalise)) {
      weights[(inside ? input : folded(input, inputs, border)) - first] +=
          static_cast<Weight>(weight);
    }
    if (inside || border != Border::renormalise) total += weight;
    ++input;
  }
  for (Weight& weight : weights) weight = static_cast<Weight>(weight / total);
}

// Two rows at a time, which for a linear enlargement is the only pass.
template <bool IsFirst, typename T>
FOVEA_VECTORISED void add_rows(std::span<float> sum, const T* __restrict a, float a_weight,
                               const T* __restrict b, float b_weight) {
  for (std::size_t i = 0; i < sum.size(); ++i) {
    const float both = a_weight * static_cast<float>(a[i]) + b_weight * static_cast<float>(b[i]);
    sum[i] = IsFirst ? both : sum[i] + both;
  }
}

template <typename T, int Channels>
void mix_rows(const Raster<T, Channels>& source, const AxisFilter& down, int y,
              std::span<float> out) {
  const std::span<const float> weights = down.weights_of(y);
  for (int tap = 0; tap < down.taps; tap += 2) {
    const int next = std::min(tap + 1, down.taps - 1);
    const T* a = source.row(down.first[y] + tap).data();
    const T* b = source.row(down.first[y] + next).data();
    const float b_weight = next > tap ? weights[next] : 0;
    tap == 0 ? add_rows<true>(out, a, weights[tap], b, b_weight)
             : add_rows<false>(out, a, weights[tap], b, b_weight);
  }
}

Map filter_down(const Map& map, const AxisFilter& down) {
  Map out({map.size.width, down.outputs()});
  for (int y = 0; y < down.outputs(); ++y) mix_rows(map, down, y, out.row(y));
  return out;
}

// Each pixel is summed as one vector of four, so `row` must hold one float past its last pixel.
FOVEA_VECTORISED void mix_pixels(const float* row, const AxisFilter& across, float* out) {
  using Vector = float __attribute__((vector_size(16)));
  for (int x = 0; x < across.outputs(); ++x, out += 3) {
    const float* pixel = row + std::ptrdiff_t{3} * across.first[x];
    Vector sum = {};
    for (const float weight : across.weights_of(x)) {
      Vector colours;
      std::memcpy(&colours, pixel, sizeof colours);
      sum += weight * colours;
      pixel += 3;
    }
    std::memcpy(out, &sum, sizeof sum);
  }
}

FOVEA_VECTORISED void round_scaled(const float* values, float scale, std::span<std::uint8_t> out) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): what is negative is clamped to 0 anyway.
    const auto level = static_cast<int>(scale * values[i] + 0.5F);
    out[i] = static_cast<std::uint8_t>(std::clamp(level, 0, 255));
  }
}

}  // namespace

void round_to_bytes(const float* values, float scale, std::span<std::uint8_t> out) {
  round_scaled(values, scale, out);
}

template <typename Weight>
BasicFilter<Weight> resize_filter(int inputs, Interval part, int outputs,
                                  Interpolation interpolation) {
  const bool cubic = interpolation == Interpolation::cubic;
  const double step = part.length / outputs;
  const double widening = std::max(1.0, std::abs(step));
  const double reach = (cubic ? 2 : 1) * widening;
  std::vector<double> kernel(static_cast<std::size_t>(std::ceil(2 * reach)));

  BasicFilter<Weight> filter;
  filter.taps = std::min(inputs, static_cast<int>(kernel.size()));
  for (int output = 0; output < outputs; ++output) {
    const double centre = part.start + (output + 0.5) * step - 0.5;
    const int start = static_cast<int>(std::floor(centre - reach)) + 1;
    double distance = start - centre;
    for (double& weight : kernel) {
      weight = cubic ? catmull_rom(distance / widening) : triangle(distance / widening);
      distance += 1;
    }
    add_output(filter, inputs, start, kernel, Border::mirror);
  }
  return filter;
}
template BasicFilter<float> resize_filter(int, Interval, int, Interpolation);
template BasicFilter<double> resize_filter(int, Interval, int, Interpolation);

AxisFilter resize_filter(int inputs, int outputs, Interpolation interpolation) {
  return resize_filter(inputs, {0, static_cast<double>(inputs)}, outputs, interpolation);
}

template <typename Weight>
BasicFilter<Weight> sliding_filter(int inputs, std::span<const double> kernel, int start,
                                   int stride, Border border) {
  BasicFilter<Weight> filter;
  filter.taps = std::min(inputs, static_cast<int>(kernel.size()));
  for (int i = 0; i < std::max(1, inputs / stride); ++i) {
    add_output(filter, inputs, start + i * stride, kernel, border);
  }
  return filter;
}
template BasicFilter<float> sliding_filter(int, std::span<const double>, int, int, Border);

template <typename Weight>
BasicFilter<Weight> blur_filter(int length, double sigma, Border border,
                                std::optional<int> radius) {
  const int reach = radius.value_or(static_cast<int>(std::lround(4 * sigma)));
  std::vector<double> kernel;
  for (int d = -reach; d <= reach; ++d) {
    kernel.push_back(d == 0 ? 1 : std::exp(-0.5 * std::pow(d / sigma, 2)));
  }
  return sliding_filter<Weight>(length, kernel, -reach, 1, border);
}
template BasicFilter<float> blur_filter(int, double, Border, std::optional<int>);
template BasicFilter<double> blur_filter(int, double, Border, std::optional<int>);

template <typename T>
Raster<T, 1> transposed(const Raster<T, 1>& map) {
  Raster<T, 1> out({map.size.height, map.size.width});
  constexpr int kBand = 16;  // Rows at a time, so that each cache line written is written whole.
  for (int top = 0; top < map.size.height; top += kBand) {
    const int bottom = std::min(top + kBand, map.size.height);
    for (int x = 0; x < map.size.width; ++x) {
      for (int y = top; y < bottom; ++y) out.at(y, x) = map.at(x, y);
    }
  }
  return out;
}
template Map transposed(const Map&);
template Field transposed(const Field&);

FilteredRows::FilteredRows(const Map& map, const AxisFilter& across, AxisFilter down)
    : widened_(transposed(filter_down(transposed(map), across))),
      down_(std::move(down)),
      row_(across.first.size()) {}

std::span<const float> FilteredRows::row(int y) {
  mix_rows(widened_, down_, y, row_);
  return row_;
}

Map filter(const Map& map, const AxisFilter& across, const AxisFilter& down) {
  FilteredRows rows(map, across, down);
  Map out({across.outputs(), down.outputs()});
  for (int y = 0; y < out.size.height; ++y) std::ranges::copy(rows.row(y), out.row(y).begin());
  return out;
}

Rgb filter(const Rgb& picture, const AxisFilter& across, const AxisFilter& down) {
  Rgb out({across.outputs(), down.outputs()});
  const std::size_t length = picture.row(0).size();
  std::vector<float> wide(length + 1);
  std::vector<float> narrow(out.row(0).size() + 1);
  for (int y = 0; y < out.size.height; ++y) {
    mix_rows(picture, down, y, std::span(wide).first(length));
    mix_pixels(wide.data(), across, narrow.data());
    round_scaled(narrow.data(), 1, out.row(y));
  }
  return out;
}

Map resize(const Map& map, Size size, Interpolation interpolation) {
  return filter(map, resize_filter(map.size.width, size.width, interpolation),
                resize_filter(map.size.height, size.height, interpolation));
}

Rgb resize(const Rgb& picture, Size size) {
  return filter(picture, resize_filter(picture.size.width, size.width, Interpolation::cubic),
                resize_filter(picture.size.height, size.height, Interpolation::cubic));
}

Rgb cropped(const Rgb& picture, Box box) {
  Rgb part(box.size());
  for (int y = 0; y < box.height; ++y) {
    std::ranges::copy(picture.row(box.y + y).subspan(std::size_t{3} * box.x, part.row(y).size()),
                      part.row(y).begin());
  }
  return part;
}

Map blur(const Map& map, double sigma, Border border, std::optional<int> radius) {
  return filter(map, blur_filter(map.size.width, sigma, border, radius),
                blur_filter(map.size.height, sigma, border, radius));
}

Map spread_points(std::span<const Point> points, Size picture, Interval across, Interval down,
                  Size size) {
  Map target(size);
  for (const Point p : points) {
    const double u = (p.x / picture.width - across.start) / across.length;
    const double v = (p.y / picture.height - down.start) / down.length;
    if (u < 0 || u > 1 || v < 0 || v > 1) continue;
    const double x = std::clamp(u * size.width - 0.5, 0.0, size.width - 1.0);
    const double y = std::clamp(v * size.height - 0.5, 0.0, size.height - 1.0);
    for (auto row = static_cast<int>(y); row < y + 1; ++row) {
      for (auto column = static_cast<int>(x); column < x + 1; ++column) {
        const double share = (1 - std::abs(x - column)) * (1 - std::abs(y - row));
        target.at(std::min(column, size.width - 1), std::min(row, size.height - 1)) +=
            static_cast<float>(share);
      }
    }
  }
  return target;
}

Map filter_matrix(const AxisFilter& filter, int inputs) {
  Map matrix({inputs, filter.outputs()});
  for (int i = 0; i < filter.outputs(); ++i)
    std::ranges::copy(filter.weights_of(i), &matrix.at(filter.first[i], i));
  return matrix;
}

void normalise(Map& map) {
  const double sum = std::reduce(map.values.begin(), map.values.end(), 0.0,
                                 [](double a, double b) { return a + b; });
  if (sum == 0) {
    std::ranges::fill(map.values, 1.0F / static_cast<float>(map.values.size()));
    return;
  }
  const auto scale = static_cast<float>(1 / sum);
  for (float& value : map.values) value *= scale;
}

}  // namespace fovea
