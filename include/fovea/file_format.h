// The formats in which fovea writes pictures, and their options.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

enum class FileFormat : std::uint8_t { jpeg, png, webp, tiff, avif, heic };
inline constexpr std::array kFileFormats = {FileFormat::jpeg, FileFormat::png,  FileFormat::webp,
                                            FileFormat::tiff, FileFormat::avif, FileFormat::heic};

std::string_view extension_of(FileFormat format);     // "jpg"
std::string_view media_type_of(FileFormat format);    // "image/jpeg"
FileFormat parse_file_format(std::string_view name);  // By an extension. Throws Error.

using Colour = std::array<std::uint8_t, 3>;  // In sRGB.
Colour parse_colour(std::string_view text);  // "white", "black" or "#rrggbb". Throws Error.

// How a crop's file is made: see docs/cropping.md.
struct SaveOptions {
  int quality = 0;  // From 1 to 100, or 0 for the default.
  bool progressive = false;
  bool lossless = false;
  bool strip = false;                     // Whether to leave out the creator and the copyright.
  std::optional<Colour> background = {};  // Of padding. Nothing for the picture itself, blurred.

  void check(FileFormat format) const;  // Throws Error if they cannot be obeyed.
};

}  // namespace FOVEA_API fovea
