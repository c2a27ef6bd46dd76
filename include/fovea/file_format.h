// The formats in which fovea writes pictures.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

enum class FileFormat : std::uint8_t { jpeg, png, webp, tiff, avif, heic };
inline constexpr std::array kFileFormats = {FileFormat::jpeg, FileFormat::png,  FileFormat::webp,
                                            FileFormat::tiff, FileFormat::avif, FileFormat::heic};

std::string_view extension_of(FileFormat format);     // "jpg"
std::string_view media_type_of(FileFormat format);    // "image/jpeg"
FileFormat parse_file_format(std::string_view name);  // By an extension. Throws Error.

}  // namespace FOVEA_API fovea
