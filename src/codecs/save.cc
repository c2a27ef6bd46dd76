#include "codecs/save.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/names.h"
#include "base/text.h"

namespace fovea {
namespace {

// In the order of the enumerators.
constexpr auto kExtensions =
    std::to_array<std::string_view>({"jpg", "png", "webp", "tif", "avif", "heic"});
constexpr auto kMediaTypes = std::to_array<std::string_view>(
    {"image/jpeg", "image/png", "image/webp", "image/tiff", "image/avif", "image/heic"});
constexpr auto kSettings =
    std::to_array({"[Q=88]", "", "[Q=88]", "[compression=deflate]", "[Q=70,effort=2]", "[Q=70]"});
constexpr int kAnySide = std::numeric_limits<int>::max();
constexpr auto kLongestSides = std::to_array({65500, kAnySide, 16383, kAnySide, 16384, 16384});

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

vips::VImage stretched(const vips::VImage& image, Size size) {
  if (size == Size{image.width(), image.height()}) return image;
  const auto resized = [&](const vips::VImage& in) {
    return in.resize(1.0 * size.width / in.width(),
                     vips::VImage::option()->set("vscale", 1.0 * size.height / in.height()));
  };
  if (!image.has_alpha()) return resized(image);
  const vips::VImage floats = resized(image.premultiply()).unpremultiply();
  return vips_band_format_isint(image.format()) != 0 ? floats.rint().cast(image.format()) : floats;
}

std::string save(const vips::VImage& image, FileFormat format, bool lossless_webp) {
  const auto index = static_cast<std::size_t>(format);
  const Size size{image.width(), image.height()};
  if (std::max(size.width, size.height) > kLongestSides.at(index)) {
    fail(ErrorCode::too_large, "a picture of ", size, " cannot be saved as .", extension_of(format),
         ", whose sides end at ", kLongestSides.at(index),
         " pixels. Ask for a smaller size, or for PNG.");
  }
  const bool is_lossless = lossless_webp && format == FileFormat::webp;
  g_autofree void* bytes = nullptr;
  std::size_t length = 0;
  try {
    image.write_to_buffer(
        message('.', extension_of(format), is_lossless ? "[lossless]" : kSettings.at(index))
            .c_str(),
        &bytes, &length, vips::VImage::option()->set("keep", VIPS_FOREIGN_KEEP_ICC));
  } catch (const vips::VError& error) {
    const std::string_view words = error.what();
    vips_error_clear();
    fail(ErrorCode::internal, "the encoder for .", extension_of(format), " failed (",
         words.substr(0, words.find('\n')), "). Ask for another format.");
  }
  return {static_cast<const char*>(bytes), length};
}

}  // namespace fovea
