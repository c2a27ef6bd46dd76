#include "imgproc/overlay.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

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

std::array<Tint, 256> make_tints() {
  std::array<Tint, 256> tints{};
  for (std::size_t level = 0; level < tints.size(); ++level) {
    // A density is so peaked that on a linear scale only its one hottest spot would show. The toe
    // keeps the root's first step from showing as a contour.
    constexpr double kToe = 0.01;
    const double heat = (std::sqrt(static_cast<double>(level) / 255 + kToe) - std::sqrt(kToe)) /
                        (std::sqrt(1 + kToe) - std::sqrt(kToe));
    const double opacity = std::lerp(0.25, 0.6, std::min(1.0, 2 * heat));
    const auto cover = static_cast<std::uint16_t>(256 * opacity);
    const std::array<std::uint8_t, 3> colour = heat_colour(heat);
    tints[level].kept = 256 - cover;
    for (std::size_t c = 0; c < 3; ++c) tints[level].added[c] = colour[c] * cover + 128;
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
  static const std::array<Tint, 256> tints = make_tints();
  std::uint8_t* pixel = picture.values.data();
  for (const std::uint8_t level : heat.values) {
    const Tint tint = tints[level];
    for (const std::uint16_t added : tint.added) {
      *pixel = static_cast<std::uint8_t>((*pixel * tint.kept + added) / 256);
      ++pixel;
    }
  }
}

}  // namespace fovea
