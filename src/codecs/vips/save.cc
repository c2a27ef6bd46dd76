#include "codecs/vips/save.h"

#include <libheif/heif.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/fail.h"

namespace fovea {
namespace {

constexpr int kAnySide = std::numeric_limits<int>::max();
// In the order of the enumerators.
constexpr auto kLongestSides = std::to_array({65500, kAnySide, 16383, kAnySide, 16384, 16384});

std::string settings_for(const FileRequest& request) {
  std::string interlace = request.options.progressive ? "interlace" : "";
  const std::string quality = message("Q=", request.quality());
  switch (request.format) {
    case FileFormat::jpeg:
      return message(quality, ",optimize_coding", interlace.empty() ? "" : ",", interlace);
    case FileFormat::png:
      return interlace;
    case FileFormat::tiff:
      return "compression=deflate";
    case FileFormat::avif:
      // The default effort takes seconds for each megapixel.
      if (!request.is_scaled)
        return (request.options.lossless ? "lossless" : quality) + ",effort=2";
      break;
    case FileFormat::webp:
    case FileFormat::heic:
      break;
  }
  return request.options.lossless ? "lossless" : quality;
}

// libvips makes EXIF from such fields, and drops a last part of each that is in brackets.
vips::VImage replace_metadata(const vips::VImage& source, const Credit& credit) {
  vips::VImage image = source.copy();
  g_auto(GStrv) names = vips_image_get_fields(image.get_image());
  for (const char* const* name = names; *name != nullptr; ++name) {
    if (std::string_view(*name).starts_with("exif-") ||
        std::string_view(*name) == VIPS_META_XMP_NAME)
      image.remove(*name);
  }
  if (!credit.creator.empty()) image.set("exif-ifd0-Artist", (credit.creator + " ()").c_str());
  if (!credit.copyright.empty())
    image.set("exif-ifd0-Copyright", (credit.copyright + " ()").c_str());
  if (!credit.xmp.empty())
    vips_image_set_blob_copy(image.get_image(), VIPS_META_XMP_NAME, credit.xmp.data(),
                             credit.xmp.size());
  return image;
}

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

std::string save(const vips::VImage& image, const FileRequest& request) {
  const FileFormat format = request.format;
  const auto index = static_cast<std::size_t>(format);
  const Size size{image.width(), vips_image_get_page_height(image.get_image())};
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
  int kept = VIPS_FOREIGN_KEEP_ICC;
  if (!request.credit.xmp.empty()) kept += VIPS_FOREIGN_KEEP_XMP;
  if (!request.credit.exif().empty()) kept += VIPS_FOREIGN_KEEP_EXIF;
  g_autofree void* bytes = nullptr;
  std::size_t length = 0;
  try {
    const std::string suffix = message('.', extension_of(format), '[', settings_for(request), ']');
    replace_metadata(image, request.credit)
        .write_to_buffer(suffix.c_str(), &bytes, &length,
                         vips::VImage::option()->set("keep", kept));
  } catch (const vips::VError& error) {
    const std::string_view words = error.what();
    vips_error_clear();
    fail(ErrorCode::internal, "the encoder for .", extension_of(format), " failed (",
         words.substr(0, words.find('\n')), "). Ask for another format.");
  }
  return {static_cast<const char*>(bytes), length};
}

}  // namespace fovea
