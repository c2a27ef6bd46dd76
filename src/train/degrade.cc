#include "train/degrade.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "fovea/image.h"
#include "imgproc/kernels.h"

namespace fovea {
namespace {

// Rounds each channel to every `step`th level, after adding noise of `dither` steps.
std::vector<float> posterise(const Rgb& picture, double step, double dither, Random& random) {
  const std::array offsets = {random.uniform(), random.uniform(), random.uniform()};
  std::vector<float> values(picture.values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double noise = dither > 0 ? dither * random.uniform(-0.5, 0.5) : 0;
    const double level = std::rint(picture.values[i] / step + offsets[i % 3] + noise);
    values[i] = static_cast<float>(step * (level - offsets[i % 3]));
  }
  return values;
}

// Each pixel becomes the nearest of a few of the picture's own. As in a GIF, rare colours are lost.
Rgb quantise_to_palette(Rgb picture, int colours, Random& random) {
  using Colour = std::array<std::uint8_t, 3>;
  const auto colour_at = [&](std::size_t pixel) {
    return Colour{picture.values[3 * pixel], picture.values[3 * pixel + 1],
                  picture.values[3 * pixel + 2]};
  };
  std::vector<Colour> palette(colours);
  for (Colour& entry : palette) entry = colour_at(random.below(picture.size.area()));

  std::vector<const Colour*> nearest(1U << 15U);  // By the top five bits of each channel.
  for (std::size_t pixel = 0; pixel < picture.size.area(); ++pixel) {
    const Colour own = colour_at(pixel);
    const Colour*& entry = nearest[own[0] / 8 * 1024 + own[1] / 8 * 32 + own[2] / 8];
    if (entry == nullptr) {
      entry = &*std::ranges::min_element(palette, {}, [&](const Colour& other) {
        int distance = 0;
        for (int c = 0; c < 3; ++c) distance += (own[c] - other[c]) * (own[c] - other[c]);
        return distance;
      });
    }
    std::ranges::copy(*entry, &picture.values[3 * pixel]);
  }
  return picture;
}

}  // namespace

Rgb degrade(Rgb picture, Random& random) {
  const double kind = random.uniform();
  const double strength = random.uniform();
  if (kind < 0.35) {
    return quantise_to_palette(std::move(picture), static_cast<int>(std::lerp(400, 100, strength)),
                               random);
  }
  if (kind < 0.7) {
    const auto quality = static_cast<int>(std::lround(std::lerp(92, 55, strength)));
    return Image::from_bytes(encode_jpeg(picture, quality), "a degraded copy").rgb();
  }
  std::vector<float> values;
  if (kind < 0.85) {
    values = posterise(picture, std::lerp(8, 28, strength), 0, random);
  } else {
    values = posterise(picture, std::lerp(10, 40, strength), 1, random);
  }
  round_to_bytes(values.data(), 1, picture.values);
  return picture;
}

}  // namespace fovea
