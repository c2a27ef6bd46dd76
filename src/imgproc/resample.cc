#include "imgproc/resample.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <utility>

#include "imgproc/kernels.h"
#include "imgproc/views.h"

namespace fovea {
namespace {

double triangle(double d) { return std::max(0.0, 1 - std::abs(d)); }

double catmull_rom(double d) {
  d = std::abs(d);
  if (d <= 1) return (1.5 * d - 2.5) * d * d + 1;
  return d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

double lanczos(double d) {
  const double angle = std::numbers::pi * d;
  if (angle == 0) return 1;
  return std::abs(d) < 3 ? 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle) : 0;
}

// The input that stands for `index`, which may be past an end.
int border_index(int index, int length, Border border) {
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
      weights[(inside ? input : border_index(input, inputs, border)) - first] +=
          static_cast<Weight>(weight);
    }
    if (inside || border != Border::renormalise) total += weight;
    ++input;
  }
  for (Weight& weight : weights) weight = static_cast<Weight>(weight / total);
}

const float* row_start(const Map& map, int y) { return map.row(y).data(); }
const std::uint8_t* row_start(const PixelView& view, int y) { return view.row(y); }

template <typename Source>
void mix_rows(const Source& source, const AxisFilter& down, int y, std::span<float> out) {
  const std::span<const float> weights = down.weights_of(y);
  for (int tap = 0; tap < down.taps; tap += 2) {
    const int next = std::min(tap + 1, down.taps - 1);
    const auto* a = row_start(source, down.first[y] + tap);
    const auto* b = row_start(source, down.first[y] + next);
    const float b_weight = next > tap ? weights[next] : 0;
    mix_row_pair({a, weights[tap], b, b_weight}, /*accumulate=*/tap > 0, out);
  }
}

Map filter_down(const Map& map, const AxisFilter& down) {
  Map out({map.size.width, down.outputs()});
  for (int y = 0; y < down.outputs(); ++y) mix_rows(map, down, y, out.row(y));
  return out;
}

// The view has three channels, which keep their order.
Rgb filter_channels(const PixelView& picture, const AxisFilter& across, const AxisFilter& down) {
  Rgb out({across.outputs(), down.outputs()});
  const std::size_t length = std::size_t{3} * picture.size.width;
  std::vector<float> wide(length + 1);
  std::vector<float> narrow(out.row(0).size() + 1);
  for (int y = 0; y < out.size.height; ++y) {
    mix_rows(picture, down, y, std::span(wide).first(length));
    filter_rgb_row(wide.data(), across, narrow.data());
    round_to_bytes(narrow.data(), 1, out.row(y));
  }
  return out;
}

}  // namespace

template <typename Weight>
BasicFilter<Weight> resize_filter(int inputs, Interval part, int outputs,
                                  Interpolation interpolation) {
  const auto kind = static_cast<int>(interpolation);
  const auto weigh = std::array{triangle, catmull_rom, lanczos}.at(kind);
  const double step = part.length / outputs;
  const double widening = std::max(1.0, std::abs(step));
  const double reach = (kind + 1) * widening;
  std::vector<double> kernel(static_cast<std::size_t>(std::ceil(2 * reach)));

  BasicFilter<Weight> filter;
  filter.taps = std::min(inputs, static_cast<int>(kernel.size()));
  for (int output = 0; output < outputs; ++output) {
    const double centre = part.start + (output + 0.5) * step - 0.5;
    const int start = static_cast<int>(std::floor(centre - reach)) + 1;
    double distance = start - centre;
    for (double& weight : kernel) {
      weight = weigh(distance / widening);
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
  return filter_channels(as_view(picture), across, down);
}

Map resize(const Map& map, Size size, Interpolation interpolation) {
  return filter(map, resize_filter(map.size.width, size.width, interpolation),
                resize_filter(map.size.height, size.height, interpolation));
}

Rgb resize(const PixelView& view, Size size, Interpolation interpolation) {
  if (size == view.size) return to_rgb(view);
  Rgb out = filter_channels(view, resize_filter(view.size.width, size.width, interpolation),
                            resize_filter(view.size.height, size.height, interpolation));
  if (view.order == ChannelOrder::bgr) swap_red_and_blue(out);
  return out;
}

Rgb resize(const Rgb& picture, Size size) { return resize(as_view(picture), size); }

Rgb crop_box(const Rgb& picture, Box box) { return to_rgb(sub_view(as_view(picture), box)); }

Map blur(const Map& map, double sigma, Border border, std::optional<int> radius) {
  return filter(map, blur_filter(map.size.width, sigma, border, radius),
                blur_filter(map.size.height, sigma, border, radius));
}

Map splat_points(std::span<const Point> points, Size picture, Interval across, Interval down,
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
        const double weight = (1 - std::abs(x - column)) * (1 - std::abs(y - row));
        target.at(std::min(column, size.width - 1), std::min(row, size.height - 1)) +=
            static_cast<float>(weight);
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

void normalise(std::span<float> values) {
  const double sum =
      std::reduce(values.begin(), values.end(), 0.0, [](double a, double b) { return a + b; });
  if (sum == 0) {
    std::ranges::fill(values, 1.0F / static_cast<float>(values.size()));
    return;
  }
  const auto scale = static_cast<float>(1 / sum);
  for (float& value : values) value *= scale;
}

}  // namespace fovea
