#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "fovea/metric.h"
#include "fovea/raster.h"

// Fixations as pixels, and the maps that blurring them gives.
namespace fovea {

// The fixations on one picture. All are inside it, and there is at least one.
struct Gaze {
  Size size;
  std::span<const Point> fixations;
  std::span<const int> observers = {};  // One for each fixation, or none.
};

struct Spot {
  std::size_t pixel;  // An index into a raster's values.
  double weight;
};
using Spots = std::vector<Spot>;

// The pixel that holds `point`, when a picture of size `from` is stretched to size `to`.
inline std::size_t pixel_of(Point point, Size from, Size to) {
  const auto moved = [](double place, int before, int after) {
    const int index = static_cast<int>(place * (static_cast<double>(after) / before));
    return static_cast<std::size_t>(index < after ? index : after - 1);
  };
  return moved(point.y, from.height, to.height) * to.width + moved(point.x, from.width, to.width);
}

// Each fixated pixel, in rising order. It weighs its count under tuebingen, and 1 under mit.
Spots spots_of(Size size, std::span<const Point> fixations, Protocol protocol);

std::vector<double> values_at(const Field& map, const Spots& spots);
double total_weight(const Spots& spots);

// A Gaussian along one axis, with its border rule folded in.
class Spread {
 public:
  // Cut at 4 sigma. What would leave the axis is mirrored back, so weights from a pixel sum to 1.
  static Spread mirrored(int length, double sigma);
  // Not cut. What leaves the axis is lost, unless it comes round after `period` pixels.
  static Spread wrapped(int length, int period, double sigma);

  [[nodiscard]] double weight(int from, int to) const {
    return direct_[from < to ? to - from : from - to] + reflected_[from + to + 1];
  }

 private:
  std::vector<double> direct_;
  std::vector<double> reflected_;
};

// Spots, blurred, one row at a time. The cost follows the number of rows that hold a spot.
class BlurredSpots {
 public:
  // `spots` are in rising order. `down` must outlive this.
  BlurredSpots(Size size, const Spots& spots, const Spread& across, const Spread& down);
  void row(int y, std::span<double> out) const;

 private:
  // A row that holds spots, blurred across. It is 0 outside its values.
  struct Band {
    int y;
    std::size_t left;
    std::vector<double> values;
  };

  const Spread* down_;
  std::vector<Band> bands_;
};

// The fixations, counted into pixels and blurred as the protocol does it.
Field empirical_map(Size size, const Spots& spots, double sigma, Protocol protocol);

}  // namespace fovea
