#include "imgproc/overlay.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

#include "imgproc/kernels.h"

namespace fovea {
namespace {

std::uint8_t encode_srgb(double linear) {
  linear = std::clamp(linear, 0.0, 1.0);
  const double encoded =
      linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
  return static_cast<std::uint8_t>(std::lround(255 * encoded));
}

// A pixel becomes (picture * kept + added) / 256.
struct Tint {
  std::uint16_t kept;
  std::array<std::uint16_t, 3> added;
};

// By JFIF's matrix. Blending commutes with it.
std::array<double, 3> to_ycbcr(std::array<double, 3> rgb) {
  const double luma = 0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2];
  return {luma, 128 + (rgb[2] - luma) / 1.772, 128 + (rgb[0] - luma) / 1.402};
}

std::array<Tint, 256> make_tints(bool in_ycbcr) {
  std::array<Tint, 256> tints{};
  for (std::size_t level = 0; level < tints.size(); ++level) {
    // A density is so peaked that on a linear scale only its one hottest spot would show. The toe
    // keeps the root's first step from showing as a contour.
    constexpr double kToe = 0.01;
    const double heat = (std::sqrt(static_cast<double>(level) / 255 + kToe) - std::sqrt(kToe)) /
                        (std::sqrt(1 + kToe) - std::sqrt(kToe));
    const double opacity = std::lerp(0.25, 0.6, std::min(1.0, 2 * heat));
    const auto cover = static_cast<std::uint16_t>(256 * opacity);
    std::array<double, 3> colour{};
    std::ranges::copy(heat_colour(heat), colour.begin());
    if (in_ycbcr) colour = to_ycbcr(colour);
    tints[level].kept = 256 - cover;
    for (std::size_t c = 0; c < 3; ++c)
      tints[level].added[c] = static_cast<std::uint16_t>(colour[c] * cover + 128);
  }
  return tints;
}

}  // namespace

// A spiral through Oklab (Ottosson 2020), where equal steps look equal. Lightness rises all the
// way, so the order survives colour blindness and printing in grey.
std::array<std::uint8_t, 3> heat_colour(double heat) {
  const double lightness = std::lerp(0.15, 0.96, heat);
  const double hue = std::lerp(-95.0, 110.0, heat) * std::numbers::pi / 180;
  const double chroma = std::lerp(0.04, 0.18, std::min(1.0, 2.5 * heat));
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {encode_srgb(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
          encode_srgb(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          encode_srgb(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

void overlay_heat(Rgb& picture, const Grey& heat) {
  static const std::array<Tint, 256> tints = make_tints(false);
  std::uint8_t* pixel = picture.values.data();
  for (const std::uint8_t level : heat.values) {
    const Tint tint = tints[level];
    for (const std::uint16_t added : tint.added) {
      *pixel = static_cast<std::uint8_t>((*pixel * tint.kept + added) / 256);
      ++pixel;
    }
  }
}

// The heat is smooth, so a pair of samples shares one look-up.
void overlay_heat(YCbCr& picture, const Grey& heat) {
  static const std::array<Tint, 256> tints = make_tints(true);
  for (std::size_t c = 0; c < 3; ++c) {
    std::array<std::uint32_t, 256> packed{};
    std::ranges::transform(tints, packed.begin(),
                           [c](const Tint& tint) { return tint.kept + 65536U * tint.added.at(c); });
    Grey& samples = picture.planes[c].samples;
    const std::ptrdiff_t step = c == 0 ? 1 : 2;
    std::vector<std::uint32_t> row(samples.size.width / 2);
    const std::ptrdiff_t inside = std::min(std::ssize(row), (heat.size.width - 1) / (2 * step) + 1);
    for (int y = 0; y < samples.size.height; ++y) {
      const auto levels =
          heat.row(static_cast<int>(std::min<std::ptrdiff_t>(y * step, heat.size.height - 1)));
#pragma GCC unroll 8
      for (std::ptrdiff_t i = 0; i < inside; ++i) row[i] = packed[levels[2 * i * step]];
      std::fill(row.begin() + inside, row.end(), packed[levels.back()]);
      blend_pairs(samples.row(y), row.data());
    }
  }
}

}  // namespace fovea
