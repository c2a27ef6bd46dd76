#include "codecs/format.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "codecs/exif.h"
#include "codecs/png.h"
#include "codecs/vips_codecs.h"
#include "fovea/error.h"
#include "io/files.h"

namespace fovea {
namespace {

bool is_heif(std::string_view head, std::string_view media_type) {
  return head.size() > 8 && head.substr(4, 4) == "ftyp" &&
         vips_codecs().heif_media_type(head).starts_with(media_type);
}

// Text may begin with BM too, but has no zeros where a bitmap gives its header's length.
bool is_bmp(std::string_view head) {
  return head.starts_with("BM") && (head.size() < 18 || head[17] == '\0');
}

// The allow-list. It goes by signatures, so that a folder is listed without loading libvips.
constexpr auto kFormats = std::to_array<Format>({
    {"JPEG", [](std::string_view head) { return head.starts_with("\xFF\xD8\xFF"); },
     FileFormat::jpeg},
    {"PNG", [](std::string_view head) { return head.starts_with(kPngSignature); }, FileFormat::png},
    {"WebP",
     [](std::string_view head) { return head.starts_with("RIFF") && head.find("WEBP") == 8; },
     FileFormat::webp, 3},
    {"GIF", [](std::string_view head) { return head.starts_with("GIF8"); }, FileFormat::png, 3},
    {"TIFF", has_tiff_header, FileFormat::tiff, 2},
    {"AVIF", [](std::string_view head) { return is_heif(head, "image/avif"); }, FileFormat::avif,
     6},
    {"HEIC", [](std::string_view head) { return is_heif(head, "image/hei"); }, FileFormat::heic, 4},
    {"BMP", is_bmp, FileFormat::png, 1},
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
  return std::ranges::contains(kRefusedExtensions, lower_case(file.extension().string()));
}

bool has_picture_extension(const std::filesystem::path& file) {
  return std::ranges::contains(kExtensions, lower_case(file.extension().string())) ||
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
