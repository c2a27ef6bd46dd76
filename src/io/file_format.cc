#include "fovea/file_format.h"

#include <charconv>
#include <string>
#include "base/fail.h"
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

Colour parse_colour(std::string_view text) {
  if (text == "white") return {255, 255, 255};
  if (text == "black") return {0, 0, 0};
  const std::string_view digits = text.substr(text.starts_with('#') ? 1 : 0);
  const char* end = std::to_address(digits.end());
  std::uint32_t value = 0;
  if (digits.size() != 6 ||
      std::from_chars(std::to_address(digits.begin()), end, value, 16).ptr != end)
    fail_to_parse(text, "a colour. Give white, black or six hexadecimal digits, as in f0f0f0");
  const auto channel = [value](unsigned shift) {
    return static_cast<std::uint8_t>(value >> shift);
  };
  return {channel(16), channel(8), channel(0)};
}

void SaveOptions::check(FileFormat format) const {
  if (quality < 0 || quality > 100)
    fail(ErrorCode::invalid_argument, "a quality cannot be ", quality, ". Give 1 to 100.");
  if (lossless && quality > 0) {
    fail(ErrorCode::invalid_argument, "a lossless file has no quality. Give ", option("lossless"),
         " or ", option("quality"), '.');
  }
  if (lossless && format == FileFormat::jpeg)
    fail(ErrorCode::invalid_argument, "a JPEG cannot be lossless. Ask for png, webp or avif.");
}

}  // namespace fovea
