// What an Image holds. Its methods are in image.cc, levels.cc and encode_part.cc.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <string>
#include "codecs/decoder.h"
#include "fovea/image.h"

namespace fovea {

struct Image::Impl {
  // The picture is in one of these three.
  std::optional<Decoder> decoder;
  std::optional<PixelView> opaque;  // In RGB or BGR.
  Rgba transparent;

  Rgb owned;  // What `opaque` shows, unless that is borrowed.
  std::string name = "the picture";
  Size stored_size;
  Orientation orientation;
  // Of a transparent picture, or 0. It is chosen at the first decoding, so that all later ones
  // agree.
  mutable std::atomic<std::uint8_t> background = 0;

  explicit Impl(Size size) : stored_size(size) {}
  Impl(const std::filesystem::path& file, std::string bytes, const std::string& own_name,
       const ImageOptions& options);

  void read_colours(int reduction, const Decoder::Reader& read) const;
  // In sRGB, over its background, and not much larger than `wanted`.
  [[nodiscard]] Rgb read_rgb(Size wanted) const;
};

inline int reduction_factor(Size size, Size wanted) {
  return std::max(1, std::min(size.width / wanted.width, size.height / wanted.height));
}

}  // namespace fovea
