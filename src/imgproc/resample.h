// Resizing and blurring by separable filters.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "fovea/pixel_view.h"
#include "fovea/raster.h"

namespace fovea {

// A linear map from one axis to another: output i is the weighted sum of `taps` neighbouring
// inputs.
template <typename Weight>
struct BasicFilter {
  int taps = 0;
  std::vector<int> first;       // For each output, the first of its inputs.
  std::vector<Weight> weights;  // For each output, `taps` weights.

  [[nodiscard]] int outputs() const { return static_cast<int>(first.size()); }
  [[nodiscard]] std::span<const Weight> weights_of(int output) const {
    const auto count = static_cast<std::size_t>(taps);
    return std::span(weights).subspan(output * count, count);
  }
};
using AxisFilter = BasicFilter<float>;

// The cubic is Catmull-Rom, and Lanczos has three lobes.
enum class Interpolation : std::uint8_t { linear, cubic, lanczos };

// What lies past the end of an axis.
enum class Border : std::uint8_t {
  zero,
  mirror,       // Index -1 reads 0, -2 reads 1.
  replicate,    // The value at the end.
  reflect,      // Index -1 reads 1.
  renormalise,  // Nothing: the weights that remain are scaled to sum to 1.
};

// A part of an axis, in inputs. It runs backwards if `length` is negative.
struct Interval {
  double start = 0;
  double length = 0;
};

// Stretches `part` over the outputs. Pixel centres are aligned, and shrinking is antialiased.
template <typename Weight = float>
BasicFilter<Weight> resize_filter(int inputs, Interval part, int outputs,
                                  Interpolation interpolation);
AxisFilter resize_filter(int inputs, int outputs, Interpolation interpolation);

// Output i weighs the inputs from `start` + i * `stride` on by `kernel`, scaled to sum to 1.
template <typename Weight = float>
BasicFilter<Weight> sliding_filter(int inputs, std::span<const double> kernel, int start,
                                   int stride, Border border);

// A Gaussian, cut at `radius`, or else at floor(4 sigma + 0.5).
template <typename Weight = float>
BasicFilter<Weight> blur_filter(int length, double sigma, Border border,
                                std::optional<int> radius = {});

// The filter as a matrix: [outputs, inputs].
Map filter_matrix(const AxisFilter& filter, int inputs);

// Rows mix in whole vectors and columns do not, so filters mix columns as rows of the transpose.
template <typename T>
Raster<T, 1> transposed(const Raster<T, 1>& map);

// Gives a filtered map one row at a time, so that an enlargement need never be held whole.
class FilteredRows {
 public:
  FilteredRows(const Map& map, const AxisFilter& across, AxisFilter down);
  // Valid until the next call.
  std::span<const float> row(int y);
  void write_row(int y, std::span<float> out) const;
  float peak();  // Of all rows, for a filter with no negative weight.

 private:
  Map widened_;
  AxisFilter down_;
  std::vector<float> row_;
};

Map filter(const Map& map, const AxisFilter& across, const AxisFilter& down);
Rgb filter(const Rgb& picture, const AxisFilter& across, const AxisFilter& down);

Map resize(const Map& map, Size size, Interpolation interpolation);
Rgb resize(const Rgb& picture, Size size);  // Cubic.
// The same, of RGB or BGR.
Rgb resize(const PixelView& view, Size size, Interpolation interpolation = Interpolation::cubic);
Rgb crop_box(const Rgb& picture, Box box);  // The box is inside.
Map blur(const Map& map, double sigma, Border border, std::optional<int> radius = {});

// The points of a picture that are in view, on a grid of `size`. `across` and `down` are the view,
// in fractions of its sides. Each point is splatted bilinearly on its four nearest cells, so the
// sum of this times a map is that map interpolated at the points themselves.
Map splat_points(std::span<const Point> points, Size picture, Interval across, Interval down,
                 Size size);

// Calls make(top, count) for parts of so many rows. If the `work`, in pixels, is worth it, they are
// on as many threads as ThreadLimit allows.
void for_each_band(int rows, std::size_t work, const std::function<void(int, int)>& make);

// Scales a map to sum to 1. One that sums to 0 becomes uniform.
void normalise(std::span<float> values);
inline void normalise(Map& map) { normalise(map.values); }

}  // namespace fovea
