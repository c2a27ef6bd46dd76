// Fixations as pixels, and the maps that blurring them gives.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fovea/metric.h"
#include "fovea/raster.h"

namespace fovea {

// The fixations on one picture. All are inside it, and there is at least one.
struct Gaze {
  Size size;
  std::span<const Point> fixations;
  std::span<const int> observers = {};  // One for each fixation, or none.
};

struct WeightedPixel {
  std::size_t pixel;  // An index into a raster's values.
  double weight;
};
using WeightedPixels = std::vector<WeightedPixel>;

// The pixel that holds `point`, when a picture of size `from` is stretched to size `to`.
inline std::size_t pixel_index(Point point, Size from, Size to) {
  const auto moved = [](double place, int before, int after) {
    const int index = static_cast<int>(place * (static_cast<double>(after) / before));
    return static_cast<std::size_t>(index < after ? index : after - 1);
  };
  return moved(point.y, from.height, to.height) * to.width + moved(point.x, from.width, to.width);
}

// Each fixated pixel, in rising order. It weighs its count under tuebingen, and 1 under mit.
WeightedPixels count_fixations(Size size, std::span<const Point> fixations, Protocol protocol);

std::vector<double> values_at(const Field& map, const WeightedPixels& fixated);
double total_weight(const WeightedPixels& fixated);

// A Gaussian along one axis, with its border rule folded in.
class AxisGaussian {
 public:
  // Cut at 4 sigma. What would leave the axis is mirrored back, so weights from a pixel sum to 1.
  static AxisGaussian mirrored(int length, double sigma);
  // Not cut. What leaves the axis is lost, unless it comes round after `period` pixels.
  static AxisGaussian wrapped(int length, int period, double sigma);

  [[nodiscard]] double weight(int from, int to) const {
    return direct_[from < to ? to - from : from - to] + reflected_[from + to + 1];
  }

 private:
  std::vector<double> direct_;
  std::vector<double> reflected_;
};

// Weighted pixels, blurred, one row at a time. The cost follows the number of rows that hold a
// fixation.
class SparseBlur {
 public:
  // `fixated` are in rising order. `down` must outlive this.
  SparseBlur(Size size, const WeightedPixels& fixated, const AxisGaussian& across,
             const AxisGaussian& down);
  void row(int y, std::span<double> out) const;
  [[nodiscard]] double at(int x, int y) const;
  // The same with only these columns, which are in rising order.
  [[nodiscard]] SparseBlur keep_columns(std::span<const int> columns) const;

 private:
  explicit SparseBlur(const AxisGaussian* down) : down_(down) {}

  // A row that holds fixations, blurred across. It is 0 outside its values.
  struct Band {
    int y;
    std::size_t left;
    std::vector<double> values;
  };

  const AxisGaussian* down_;
  std::vector<Band> bands_;
};

// The fixations, counted into pixels and blurred as the protocol does it.
Field empirical_map(Size size, const WeightedPixels& fixated, double sigma, Protocol protocol);

}  // namespace fovea
