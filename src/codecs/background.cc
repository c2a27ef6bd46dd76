#include "codecs/background.h"

#include <algorithm>
#include <cstddef>
#include <cstdlib>

namespace fovea {
namespace {

// Sums of weights, by what the pixels would vanish against.
struct Contrast {
  double all = 0;
  double light = 0;
  double dark = 0;

  // Over white, a colour c of opacity a is 255 - a (255 - c).
  void add(const std::uint8_t* pixel, int weight) {
    constexpr int kLight = 225;
    constexpr int kDark = 70;
    const auto [least, most] = std::minmax({pixel[0], pixel[1], pixel[2]});
    all += weight;
    if (255 * (255 - least) <= pixel[3] * (255 - kLight)) light += weight;
    if (255 * (255 - most) >= pixel[3] * (255 - kDark)) dark += weight;
  }
};

}  // namespace

std::uint8_t choose_background(const Rgba& over_white) {
  const std::vector<std::uint8_t>& values = over_white.values;
  std::uint64_t opacity = 0;
  for (std::size_t i = 3; i < values.size(); i += 4) opacity += values[i];
  // Rounded corners and thin margins do not make a cut-out.
  if (10 * opacity > std::uint64_t{over_white.size.area()} * 9 * 255) return kWhiteBackground;

  Contrast area;
  Contrast outline;  // Each step in alpha counts for its more opaque side.
  const std::size_t row = over_white.row(0).size();
  for (std::size_t i = 0; i < values.size(); i += 4) {
    area.add(&values[i], values[i + 3]);
    for (const std::size_t next : {(i + 4) % row == 0 ? i : i + 4, i + row}) {
      const int step = next < values.size() ? values[next + 3] - values[i + 3] : 0;
      if (step != 0) outline.add(&values[step > 0 ? next : i], std::abs(step));
    }
  }
  // The area tells white parts from the white fringe that cutting out leaves.
  const bool is_hidden =
      3 * outline.light > outline.all && outline.light > outline.dark && 10 * area.light > area.all;
  return is_hidden ? kDarkBackground : kWhiteBackground;
}

Rgb composite(const Rgba& over_white, std::uint8_t background) {
  Rgb out(over_white.size);
  for (std::size_t i = 0; i < out.size.area(); ++i) {
    const std::uint8_t* pixel = &over_white.values[4 * i];
    const int less = (255 - background) * (255 - pixel[3]) / 255;
    for (std::size_t c = 0; c < 3; ++c) out.values[3 * i + c] = std::max(0, pixel[c] - less);
  }
  return out;
}

}  // namespace fovea
