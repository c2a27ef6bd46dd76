#include "imgproc/resample.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/thread_pool.h"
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

double kernel_at(double d, Interpolation interpolation) {
  if (interpolation == Interpolation::linear) return triangle(d);
  return interpolation == Interpolation::cubic ? catmull_rom(d) : lanczos(d);
}

// The input that stands for `index`, which may be past an end.
int border_index(int index, int length, Border border) {
  if (border == Border::replicate || length == 1) return std::clamp(index, 0, length - 1);
  const int repeated = border == Border::mirror ? 1 : 0;
  const int period = 2 * (length - 1 + repeated);
  const int phase = (index % period + period) % period;
  return phase < length ? phase : period - repeated - phase;
}

// Fills in the next output, which weighs the inputs from `start` on by `kernel`, which may overhang
// the axis.
template <typename Weight>
void add_output(BasicFilter<Weight>& filter, int inputs, int start, std::span<const double> kernel,
                Border border) {
  const int first = std::clamp(start, 0, inputs - filter.taps);
  filter.first.push_back(first);
  const std::span<Weight> weights(&filter.weights[(filter.first.size() - 1) * filter.taps],
                                  filter.taps);

  double total = 0;
  if (first == start && kernel.size() == weights.size()) {  // It does not overhang.
    for (const double weight : kernel) total += weight;
    const double scale = 1 / total;
    for (std::size_t i = 0; i < kernel.size(); ++i)
      weights[i] = static_cast<Weight>(kernel[i] * scale);
    return;
  }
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

void filter_row(const Map& map, const AxisFilter& down, int y, std::span<float> out) {
  fovea::mix_rows(map.row(down.first[y]).data(), map.size.width, down.weights_of(y), out);
}

Map filter_down(const Map& map, const AxisFilter& down) {
  Map out({map.size.width, down.outputs()});
  for (int y = 0; y < down.outputs(); ++y) filter_row(map, down, y, out.row(y));
  return out;
}

Map filter_across(const Map& map, const AxisFilter& across) {
  Map out({across.outputs(), map.size.height});
  if (enlarge_rows(map, across, out)) return out;
  return transposed(filter_down(transposed(map), across));
}

// The view has three channels, which keep their order.
Rgb filter_channels(const PixelView& picture, const AxisFilter& across, const AxisFilter& down) {
  Rgb out({across.outputs(), down.outputs()});
  const ByteRows rows{picture.pixels, picture.row(1) - picture.row(0), picture.size.width, 3};
  for_each_band(out.size.height, picture.size.area(), [&](int top, int count) {
    filter_bytes(rows, across, down, top, count, out.row(top).data());
  });
  return out;
}

}  // namespace

template <typename Weight>
BasicFilter<Weight> resize_filter(int inputs, Interval part, int outputs,
                                  Interpolation interpolation) {
  const auto kind = static_cast<int>(interpolation);
  const double step = part.length / outputs;
  const double widening = std::max(1.0, std::abs(step));
  const double narrowing = 1 / widening;
  const double reach = (kind + 1) * widening;
  std::vector<double> kernel(static_cast<std::size_t>(std::ceil(2 * reach)));

  BasicFilter<Weight> filter;
  filter.taps = std::min(inputs, static_cast<int>(kernel.size()));
  filter.weights.resize(std::size_t{1} * outputs * filter.taps);
  filter.first.reserve(outputs);
  for (int output = 0; output < outputs; ++output) {
    const double centre = part.start + (output + 0.5) * step - 0.5;
    const int start = static_cast<int>(std::floor(centre - reach)) + 1;
    double distance = start - centre;
    for (double& weight : kernel) {
      weight = kernel_at(distance * narrowing, interpolation);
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
  const int outputs = std::max(1, inputs / stride);
  filter.weights.resize(std::size_t{1} * outputs * filter.taps);
  for (int i = 0; i < outputs; ++i) {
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
  if constexpr (std::is_same_v<T, float>) {
    transpose_floats(map, out);
    return out;
  }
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
    : widened_(filter_across(map, across)), down_(std::move(down)), row_(across.first.size()) {}

void FilteredRows::write_row(int y, std::span<float> out) const {
  filter_row(widened_, down_, y, out);
}

std::span<const float> FilteredRows::row(int y) {
  write_row(y, row_);
  return row_;
}

// No row is higher than the rows that it mixes, so few need to be made.
float FilteredRows::peak() {
  std::vector<float> peaks(widened_.size.height);
  for (int y = 0; y < widened_.size.height; ++y) peaks[y] = find_range(widened_.row(y)).most;
  const auto bound = [&](int y) {
    return std::ranges::max(std::span(peaks).subspan(down_.first[y], down_.taps));
  };
  const auto all = std::views::iota(0, down_.outputs());
  float most = find_range(row(std::ranges::max(all, {}, bound))).most;
  for (const int y : all) {
    if (bound(y) > most) most = std::max(most, find_range(row(y)).most);
  }
  return most;
}

Map filter(const Map& map, const AxisFilter& across, const AxisFilter& down) {
  const FilteredRows rows(map, across, down);
  Map out({across.outputs(), down.outputs()});
  for (int y = 0; y < out.size.height; ++y) rows.write_row(y, out.row(y));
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

void for_each_band(int rows, std::size_t work, const std::function<void(int, int)>& make) {
  constexpr std::size_t kWorthAThread = 1 << 20;
  constexpr int kRows = 16;
  const int bands = (rows + kRows - 1) / kRows;
  const int parts = work < kWorthAThread ? 1 : std::min(bands, ThreadLimit::current());
  fork_join_or_throw(parts, [&](int i) {
    const int top = i * bands / parts * kRows;
    make(top, std::min(rows, (i + 1) * bands / parts * kRows) - top);
  });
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
