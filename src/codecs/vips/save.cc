#include "codecs/vips/save.h"

#include <libheif/heif.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/fail.h"

namespace fovea {
namespace {

// In the order of the enumerators.
constexpr auto kSettings =
    std::to_array({"Q=88", "", "Q=88", "compression=deflate", "Q=70,effort=2", "Q=70"});
constexpr int kAnySide = std::numeric_limits<int>::max();
constexpr auto kLongestSides = std::to_array({65500, kAnySide, 16383, kAnySide, 16384, 16384});

}  // namespace

vips::VImage resize_premultiplied(const vips::VImage& image, Size size) {
  if (size == Size{image.width(), image.height()}) return image;
  const auto resized = [&](const vips::VImage& in) {
    return in.resize(1.0 * size.width / in.width(),
                     vips::VImage::option()->set("vscale", 1.0 * size.height / in.height()));
  };
  if (!image.has_alpha()) return resized(image);
  const vips::VImage floats = resized(image.premultiply()).unpremultiply();
  return vips_band_format_isint(image.format()) != 0 ? floats.rint().cast(image.format()) : floats;
}

bool has_encoder(FileFormat format) {
  return format != FileFormat::heic || heif_have_encoder_for_format(heif_compression_HEVC) != 0;
}

std::string save(const vips::VImage& image, FileFormat format, std::string_view settings) {
  const auto index = static_cast<std::size_t>(format);
  const Size size{image.width(), image.height()};
  if (std::max(size.width, size.height) > kLongestSides.at(index)) {
    fail(ErrorCode::too_large, "a picture of ", size, " cannot be saved as .", extension_of(format),
         ", whose sides end at ", kLongestSides.at(index),
         " pixels. Ask for a smaller size, or for PNG.");
  }
  if (!has_encoder(format)) {
    fail(
        ErrorCode::unsupported_format,
        "this build of fovea reads HEIC but does not write it, since the encoder is under the GPL. "
        "Ask for AVIF, or use the conda package or a build by `make`.");
  }
  if (settings.empty()) settings = kSettings.at(index);
  g_autofree void* bytes = nullptr;
  std::size_t length = 0;
  try {
    image.write_to_buffer(message('.', extension_of(format), '[', settings, ']').c_str(), &bytes,
                          &length, vips::VImage::option()->set("keep", VIPS_FOREIGN_KEEP_ICC));
  } catch (const vips::VError& error) {
    const std::string_view words = error.what();
    vips_error_clear();
    fail(ErrorCode::internal, "the encoder for .", extension_of(format), " failed (",
         words.substr(0, words.find('\n')), "). Ask for another format.");
  }
  return {static_cast<const char*>(bytes), length};
}

}  // namespace fovea
