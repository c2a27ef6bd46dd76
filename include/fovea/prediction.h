// A fixation density for one picture, and the maps that derive from it.
#pragma once

#include <utility>
#include <vector>

#include "fovea/head.h"
#include "fovea/raster.h"

namespace FOVEA_API fovea {

class Image;

// Where people will look in one picture. It stays on the model's coarse grid, and is enlarged
// bilinearly only by the methods that return a value for each pixel.
class Prediction {
 public:
  // `grid` is stretched over a picture of `size`. It is not negative, and is scaled to sum to 1.
  // `margin`, if it is not empty, is stretched too, and is above 0 within the model's own mask.
  Prediction(Map grid, Size size, Map margin = {}, std::vector<Head> heads = {});
  // From finite values of any scale. If some are negative, the least counts as 0.
  static Prediction from_map(const Field& map, Size size);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] const Map& grid() const { return grid_; }
  [[nodiscard]] bool has_own_mask() const { return !margin_.values.empty(); }
  // The surest first. The published networks and the classical methods find none.
  [[nodiscard]] const std::vector<Head>& heads() const { return heads_; }
  // The picture as the model saw it, in which a crop looks for text. It may be empty.
  [[nodiscard]] const Rgb& input() const { return input_; }
  void set_input(Rgb input) { input_ = std::move(input); }

  // The top left corner of the pixel that is likeliest to be looked at.
  [[nodiscard]] Point focus() const;
  // For each pixel, the chance that a fixation lands on it. Sums to 1.
  [[nodiscard]] Map density() const;
  // The same into your own memory, row after row. 0 threads is every core.
  void write_density(std::span<float> out, int threads = 1) const;
  // Its natural logarithm, which is kept finite.
  [[nodiscard]] Map log_density() const;
  // The density, scaled so that its peak is 255.
  [[nodiscard]] Grey heat_map() const;
  // 255 within the model's own mask, or else where the density is more than halfway from its least
  // to its peak. Otherwise 0.
  [[nodiscard]] Grey mask() const;
  // The picture that was predicted on, tinted by the heat map.
  [[nodiscard]] Rgb overlay(const Image& image) const;

 private:
  Map grid_;
  Size size_;
  Map margin_;
  std::vector<Head> heads_;
  Rgb input_;
};

}  // namespace FOVEA_API fovea
