#include "fovea/file_format.h"

#include <string>
#include "base/names.h"
#include "base/text.h"

namespace fovea {
namespace {

// In the order of the enumerators.
constexpr auto kExtensions =
    std::to_array<std::string_view>({"jpg", "png", "webp", "tif", "avif", "heic"});
constexpr auto kMediaTypes = std::to_array<std::string_view>(
    {"image/jpeg", "image/png", "image/webp", "image/tiff", "image/avif", "image/heic"});

}  // namespace

std::string_view extension_of(FileFormat format) {
  return kExtensions.at(static_cast<std::size_t>(format));
}

std::string_view media_type_of(FileFormat format) {
  return kMediaTypes.at(static_cast<std::size_t>(format));
}

FileFormat parse_file_format(std::string_view name) {
  const std::string lower = lower_case(std::string(name));
  if (lower == "jpeg") return FileFormat::jpeg;
  return lower == "tiff" ? FileFormat::tiff : parse_name<FileFormat>(kExtensions, lower, "format");
}

}  // namespace fovea
