#pragma once

#include <optional>
#include <string>
#include <string_view>

// Reads and blanks a few fields of EXIF and XMP, in a file of any format. No pixel changes.
namespace fovea {

// 1 to 8, or nothing.
std::optional<int> exif_orientation(std::string_view exif);
std::optional<int> xmp_orientation(std::string_view xmp);

std::string without_location(std::string file);
std::string without_orientation(std::string file);

}  // namespace fovea
