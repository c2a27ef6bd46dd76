#include "codecs/format.h"

#include <libheif/heif.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "codecs/bmp.h"
#include "codecs/exif.h"
#include "codecs/vips.h"
#include "fovea/error.h"
#include "io/files.h"

namespace fovea {
namespace {

bool vips_recognises(const char* loader, std::string_view head) {
  start_vips();
  return vips_foreign_is_a_buffer(loader, head.data(), head.size()) != 0;
}

std::string_view heif_media_type(std::string_view head) {
  return heif_get_file_mime_type(reinterpret_cast<const std::uint8_t*>(head.data()),
                                 static_cast<int>(head.size()));
}

// The allow-list. No other loader of libvips sees a file.
constexpr auto kFormats = std::to_array<Format>({
    {"JPEG", [](std::string_view head) { return head.starts_with("\xFF\xD8\xFF"); }, "",
     FileFormat::jpeg},
    {"PNG", [](std::string_view head) { return vips_recognises("pngload_buffer", head); },
     "pngload_source", FileFormat::png, 0, inspect_png},
    {"WebP", [](std::string_view head) { return vips_recognises("webpload_buffer", head); },
     "webpload_source", FileFormat::webp, 3, inspect_webp},
    {"GIF", [](std::string_view head) { return vips_recognises("gifload_buffer", head); },
     "gifload_source", FileFormat::png, 3},
    // libvips takes a TIFF that is cut off for no TIFF, and does not tell AVIF from HEIC.
    {"TIFF", has_tiff_header, "tiffload_source", FileFormat::tiff, 2, inspect_tiff},
    {"AVIF", [](std::string_view head) { return heif_media_type(head).starts_with("image/avif"); },
     "heifload_source", FileFormat::avif, 6, inspect_heif},
    {"HEIC", [](std::string_view head) { return heif_media_type(head).starts_with("image/hei"); },
     "heifload_source", FileFormat::heic, 4, inspect_heif},
    {"BMP", Bmp::has_signature, "", FileFormat::png, 1},
});

constexpr auto kExtensions =
    std::to_array<std::string_view>({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif",
                                     ".tiff", ".avif", ".heic", ".heif", ".gif", ".bmp"});
// They count as pictures, so that a folder of them is not skipped in silence.
constexpr auto kRefusedExtensions =
    std::to_array<std::string_view>({".pdf", ".svg", ".jxl", ".jp2", ".j2k"});

}  // namespace

const Format* detect_format(std::string_view head) {
  for (const Format& format : kFormats) {
    if (format.matches(head)) return &format;
  }
  return nullptr;
}

bool has_refused_extension(const std::filesystem::path& file) {
  return std::ranges::count(kRefusedExtensions, lower_case(file.extension().string())) > 0;
}

bool has_picture_extension(const std::filesystem::path& file) {
  return std::ranges::count(kExtensions, lower_case(file.extension().string())) > 0 ||
         has_refused_extension(file);
}

bool looks_like_picture(const std::filesystem::path& file) {
  if (file.filename().string().starts_with('.')) return false;
  if (has_picture_extension(file)) return true;
  try {
    const Format* format = detect_format(read_file(file, kSignatureBytes));
    // Camera raw files begin like a TIFF, whose first page is only a thumbnail.
    return format != nullptr && (format->name != "TIFF" || !file.has_extension());
  } catch (const Error&) {
    return false;
  }
}

}  // namespace fovea
