// The input of a patch classifier: patches at several scales, packed into a mosaic.
#pragma once

#include <span>
#include <vector>

#include "fovea/raster.h"

namespace fovea {

struct Patches {
  std::vector<int> scales;  // The picture is stretched to a square of each side.
  int side = 1;             // Of a patch.
  int grid = 1;             // The locations are the centres of so many cells to an axis.

  void validate() const;  // Throws Error with the cause alone.
  // The side of the square that holds the patches of `cells` by `cells` neighbouring locations.
  [[nodiscard]] int extent(int scale, int cells) const { return (cells - 1) * scale / grid + side; }
  // The row or column of the picture at `scale` that is `offset` into the square that starts with
  // the patch of `location`.
  [[nodiscard]] int source(int scale, double location, int offset) const;
  [[nodiscard]] std::vector<Rgb> scaled(const Rgb& picture) const;
  // Those squares, one for each scale, side by side along the top. `first` is the top left
  // location, in fractions of the picture's sides. Past its edges, the edge's pixels repeat.
  [[nodiscard]] Rgb mosaic(std::span<const Rgb> scaled, Point first, int cells) const;
  // The mosaic of all locations.
  [[nodiscard]] Rgb mosaic(const Rgb& picture) const;

  bool operator==(const Patches&) const = default;
};

}  // namespace fovea
