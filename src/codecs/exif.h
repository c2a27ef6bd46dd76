// Reads and blanks a few fields of EXIF and XMP, in a file of any format. No pixel changes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fovea {

inline constexpr std::string_view kExifPrefix("Exif\0\0", 6);  // Before it, in a JPEG.

// EXIF begins as a TIFF does.
bool has_tiff_header(std::string_view bytes);

// 1 to 8, or nothing.
std::optional<int> exif_orientation(std::string_view exif);
std::optional<int> xmp_orientation(std::string_view xmp);

std::string remove_location(std::string file);
std::string remove_orientation(std::string file);

}  // namespace fovea
