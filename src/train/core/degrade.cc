#include "train/core/degrade.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>
#include <vector>

#include "imgproc/resample.h"

namespace fovea {
namespace {

constexpr int kBlock = 8;

// The orthonormal cosine transform of each block of an axis. What is left over at its end stays.
AxisFilter block_cosines(int length, bool inverse) {
  AxisFilter filter{kBlock, {}, {}};
  for (int i = 0; i < length; ++i) {
    const bool left_over = i >= length / kBlock * kBlock;
    const int first = left_over ? length - kBlock : i / kBlock * kBlock;
    filter.first.push_back(first);
    for (int tap = 0; tap < kBlock; ++tap) {
      const int frequency = inverse ? tap : i - first;
      const int place = inverse ? i - first : tap;
      const double cosine = std::sqrt((frequency == 0 ? 1.0 : 2.0) / kBlock) *
                            std::cos(std::numbers::pi * frequency * (place + 0.5) / kBlock);
      const double identity = first + tap == i ? 1 : 0;
      filter.weights.push_back(static_cast<float>(left_over ? identity : cosine));
    }
  }
  return filter;
}

Map quantise_blocks(const Map& plane, float step) {
  const auto [width, height] = plane.size;
  if (width < kBlock || height < kBlock) return plane;
  Map spectrum = filter(plane, block_cosines(width, false), block_cosines(height, false));
  for (int y = 0; y < height / kBlock * kBlock; ++y) {
    for (int x = 0; x < width / kBlock * kBlock; ++x) {
      const float coarseness = step * static_cast<float>(2 + x % kBlock + y % kBlock);
      spectrum.at(x, y) = coarseness * std::rint(spectrum.at(x, y) / coarseness);
    }
  }
  return filter(spectrum, block_cosines(width, true), block_cosines(height, true));
}

// As JPEG does: colour at half the resolution of brightness, and fine detail rounded in blocks.
std::vector<float> compressed(const Rgb& picture, float step) {
  const Size size = picture.size;
  std::array<Map, 3> planes = {Map(size), Map(size), Map(size)};
  auto& [luma, red, blue] = planes;
  for (std::size_t i = 0; i < size.area(); ++i) {
    const auto channel = [&](int c) { return static_cast<float>(picture.values[3 * i + c]); };
    luma.values[i] = 0.3F * channel(0) + 0.59F * channel(1) + 0.11F * channel(2);
    red.values[i] = channel(0) - luma.values[i];
    blue.values[i] = channel(2) - luma.values[i];
  }
  luma = quantise_blocks(luma, step);
  for (Map* colour : {&red, &blue}) {
    const Map half =
        resize(*colour, {(size.width + 1) / 2, (size.height + 1) / 2}, Interpolation::linear);
    *colour = resize(quantise_blocks(half, 2 * step), size, Interpolation::linear);
  }
  std::vector<float> values(picture.values.size());
  for (std::size_t i = 0; i < size.area(); ++i) {
    values[3 * i] = luma.values[i] + red.values[i];
    values[3 * i + 1] = luma.values[i] - (0.3F * red.values[i] + 0.11F * blue.values[i]) / 0.59F;
    values[3 * i + 2] = luma.values[i] + blue.values[i];
  }
  return values;
}

// Rounds each channel to every `step`th level, after adding noise of `dither` steps.
std::vector<float> posterised(const Rgb& picture, double step, double dither, Random& random) {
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
Rgb with_palette(Rgb picture, int colours, Random& random) {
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

Rgb degraded(Rgb picture, Random& random) {
  const double kind = random.uniform();
  const double harm = random.uniform();
  if (kind < 0.35) {
    return with_palette(std::move(picture), static_cast<int>(std::lerp(400, 100, harm)), random);
  }
  std::vector<float> values;
  if (kind < 0.7) {
    values = compressed(picture, static_cast<float>(std::lerp(1, 6, harm)));
  } else if (kind < 0.85) {
    values = posterised(picture, std::lerp(8, 28, harm), 0, random);
  } else {
    values = posterised(picture, std::lerp(10, 40, harm), 1, random);
  }
  round_to_bytes(values.data(), 1, picture.values);
  return picture;
}

}  // namespace fovea
