// Reads, writes and blanks a few fields of EXIF and XMP, in a file of any format. No pixel changes.
#pragma once

#include <cstdint>
#include <map>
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

// The bytes of a tag of the first directory, in a TIFF or in the first EXIF within `bytes` that has
// it.
std::string_view find_exif_value(std::string_view bytes, std::uint16_t tag);

// A block of EXIF, after kExifPrefix, that has only these texts.
std::string make_exif(const std::map<std::uint16_t, std::string>& texts);

std::string remove_location(std::string file);
std::string remove_orientation(std::string file);

}  // namespace fovea
