// Reads the PNGs that most programs write, several times as fast as libpng: 8 bits of grey, RGB or
// RGBA, opaque, and not interlaced. It passes no judgement. Whatever it does not read goes to
// libvips.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "codecs/picture_file.h"

namespace fovea {

struct PlainPng {
  PictureHeader header;
  std::string profile;
  bool is_own_profile = false;  // If not, it stands for the file's other colour tags.

  static std::optional<PlainPng> open(std::string_view file);
  // Nothing if it turns out transparent or damaged.
  [[nodiscard]] std::optional<Rgb> decode(std::string_view file) const;
  [[nodiscard]] std::optional<Map> decode_levels(std::string_view file) const;  // If it is grey.

  [[nodiscard]] bool is_grey() const { return header.pixel_bytes == 1; }
};

}  // namespace fovea
