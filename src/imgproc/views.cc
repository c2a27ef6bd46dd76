#include "imgproc/views.h"

#include <algorithm>
#include <utility>

#include "fovea/levels.h"
#include "imgproc/kernels.h"

namespace fovea {
namespace {

template <int Channels>
void swap_outer_colours(Raster<std::uint8_t, Channels>& picture) {
  for (std::size_t i = 0; i < picture.values.size(); i += Channels)
    std::swap(picture.values[i], picture.values[i + 2]);
}

template <int Channels>
Raster<std::uint8_t, Channels> copy_colours(const PixelView& view) {
  Raster<std::uint8_t, Channels> out(view.size);
  for (int y = 0; y < view.size.height; ++y)
    std::copy_n(view.row(y), out.row(y).size(), out.row(y).begin());
  if (view.order == ChannelOrder::bgr || view.order == ChannelOrder::bgra) swap_outer_colours(out);
  return out;
}

}  // namespace

Rgb to_rgb(const PixelView& view) {
  if (view.order != ChannelOrder::grey) return copy_colours<3>(view);
  Rgb out(view.size);
  for (int y = 0; y < view.size.height; ++y) {
    const std::uint8_t* row = view.row(y);
    for (int x = 0; x < view.size.width; ++x) std::fill_n(&out.at(x, y), 3, row[x]);
  }
  return out;
}

Rgba to_rgba(const PixelView& view) { return copy_colours<4>(view); }

std::optional<Rgb> to_rgb_if_opaque(const PixelView& view) {
  Rgb out(view.size);
  for (int y = 0; y < view.size.height; ++y) {
    if (drop_alpha(view.row(y), out.row(y)) != 255) return std::nullopt;
  }
  if (view.order == ChannelOrder::bgra) swap_outer_colours(out);
  return out;
}

void round_to_levels(std::span<const float> values, float scale, std::span<std::uint8_t> levels) {
  round_to_bytes(values.data(), scale, levels.first(std::min(values.size(), levels.size())));
}

void swap_red_and_blue(Rgb& picture) { swap_outer_colours(picture); }

}  // namespace fovea
