#include "imgproc/normalisation.h"

#include <algorithm>

#include "imgproc/kernels.h"

namespace fovea {

void Normalisation::apply(const Rgb& picture, std::span<float> out) const {
  // They repeat R, G and B until they fill whole vectors.
  std::array<float, 768> scales{};
  std::array<float, 768> shifts{};
  for (std::size_t i = 0; i < scales.size(); ++i) {
    scales[i] = 1 / (255 * deviation[i % 3]);
    shifts[i] = -mean[i % 3] / deviation[i % 3];
  }
  for (std::size_t first = 0; first < picture.values.size(); first += scales.size()) {
    const std::size_t count = std::min(scales.size(), picture.values.size() - first);
    scale_and_shift({&picture.values[first], count}, scales.data(), shifts.data(), &out[first]);
  }
}

}  // namespace fovea
