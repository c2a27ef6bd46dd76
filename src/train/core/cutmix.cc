#include "train/core/cutmix.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "train/core/sample.h"

namespace fovea {
namespace {

// A gamma for each channel. Now and then the channels change places, or are all one.
void recolour(Rgb& picture, Random& random) {
  std::vector<int> sources = {0, 1, 2};
  const double kind = random.uniform();
  const bool is_grey = kind < 0.05;
  if (is_grey) sources = {1, 1, 1};
  if (kind > 0.85) random.shuffle(sources);
  const double shared = 0.2 * random.normal();
  std::array<std::array<std::uint8_t, 256>, 3> curves{};
  for (auto& curve : curves) {
    const double gamma = std::exp(shared + (is_grey ? 0 : 0.05 * random.normal()));
    for (int level = 0; std::uint8_t& out : curve)
      out = static_cast<std::uint8_t>(std::lround(255 * std::pow(level++ / 255.0, gamma)));
  }
  for (std::size_t i = 0; i < picture.values.size(); i += 3) {
    const std::array old = {picture.values[i + sources[0]], picture.values[i + sources[1]],
                            picture.values[i + sources[2]]};
    for (std::size_t c = 0; c < 3; ++c) picture.values[i + c] = curves[c][old[c]];
  }
}

// Slightly stretched, and enlarged no more than it must be, or 2 times.
Rgb draw_piece(const Example& example, Size size, bool flip, Random& random) {
  const double width = size.width * std::exp(random.uniform(-0.15, 0.15));
  const double largest =
      std::min(example.size.width / width, 1.0 * example.size.height / size.height);
  const double scale = random.uniform(std::min(largest, std::max(0.45 * largest, 0.5)), largest);
  const auto place = [&](double fraction) {
    return Interval{random.uniform(0, std::max(0.0, 1 - fraction)), std::min(1.0, fraction)};
  };
  Interval across = place(scale * width / example.size.width);
  const Interval down = place(scale * size.height / example.size.height);
  if (flip && random.uniform() < 0.5) across = {across.start + across.length, -across.length};
  Rgb piece = view_picture(example, across, down, size);
  recolour(piece, random);
  return piece;
}

// Its start and length. Many touch an edge, as the parts of a mosaic do.
std::pair<int, int> draw_span(int side, Random& random) {
  const int length = std::max(1, static_cast<int>(side * random.uniform(0.25, 0.7)));
  const double place = std::clamp(random.uniform(-0.5, 1.5), 0.0, 1.0);
  return {static_cast<int>(place * (side - length)), length};
}

// Its edge fades over `feather` pixels.
void paste(const Rgb& piece, int left, int top, int feather, Rgb& picture) {
  for (int y = 0; y < piece.size.height; ++y) {
    for (int x = 0; x < piece.size.width; ++x) {
      const int depth = std::min({x + 1, y + 1, piece.size.width - x, piece.size.height - y});
      const int opacity = depth >= feather ? 256 : 256 * depth / feather;
      for (int c = 0; c < 3; ++c) {
        std::uint8_t& value = picture.at(left + x, top + y, c);
        value = static_cast<std::uint8_t>(
            (opacity * piece.at(x, y, c) + (256 - opacity) * value + 128) / 256);
      }
    }
  }
}

}  // namespace

Example cutmix(const Example& ground, const std::function<const Example&()>& draw, Size size,
               bool flip, Random& random) {
  Rgb picture = draw_piece(ground, size, flip, random);
  for (std::size_t pieces = random.below(4); pieces > 0; --pieces) {
    const auto [left, width] = draw_span(size.width, random);
    const auto [top, height] = draw_span(size.height, random);
    const int feather = random.uniform() < 0.5 ? 1 : std::min(width, height) / 5;
    paste(draw_piece(draw(), {width, height}, flip, random), left, top, feather, picture);
  }
  return {size, [picture = std::move(picture)](Size asked) {
            return asked == picture.size ? picture : resize(picture, asked);
          }};
}

}  // namespace fovea
