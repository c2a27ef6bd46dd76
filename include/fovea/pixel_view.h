// Pixels that belong to someone else, such as a cv::Mat, a NumPy array or a video frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include "fovea/geometry.h"

namespace FOVEA_API fovea {

// Alpha is not premultiplied.
enum class ChannelOrder : std::uint8_t { grey, rgb, bgr, rgba, bgra };

// One byte a channel, in sRGB, with a pixel's channels side by side.
struct PixelView {
  const std::uint8_t* pixels = nullptr;  // The first byte of the top row.
  Size size;
  ChannelOrder order = ChannelOrder::rgb;
  // In bytes, from a row to the one below it. It may be negative. 0 for rows with no gap.
  std::ptrdiff_t stride = 0;

  [[nodiscard]] int channels() const {
    if (order == ChannelOrder::grey) return 1;
    return order >= ChannelOrder::rgba ? 4 : 3;
  }
  [[nodiscard]] const std::uint8_t* row(int y) const {
    return pixels + y * (stride != 0 ? stride : std::ptrdiff_t{channels()} * size.width);
  }
};

}  // namespace FOVEA_API fovea
