// The allow-list of picture formats, and how each is recognised.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "fovea/file_format.h"

namespace fovea {

struct Format {
  std::string_view name;
  bool (*matches)(std::string_view head);
  FileFormat written_as = FileFormat::png;
  // How many copies of the stored samples its decoder may hold. 0 for one that gives row after row.
  int copies = 0;
};

inline constexpr std::string_view kReadableFormats =
    "JPEG, PNG, WebP, TIFF, AVIF, HEIC, GIF or BMP";

// What detect_format looks at.
inline constexpr std::size_t kSignatureBytes = 1024;

// The format of a file that begins with `head`, or null if fovea does not read it.
const Format* detect_format(std::string_view head);

bool has_picture_extension(const std::filesystem::path& file);
bool has_refused_extension(const std::filesystem::path& file);  // Of one that is not read.

// Whether a file that turns up in a folder is meant as a picture: it is named like one, or begins
// like one that fovea reads. Hidden files are not.
bool looks_like_picture(const std::filesystem::path& file);

}  // namespace fovea
