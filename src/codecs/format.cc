#include "codecs/format.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "fovea/error.h"
#include "io/files.h"

namespace fovea {
namespace {

using namespace std::string_view_literals;

constexpr Format kJpeg{"JPEG", "jpegload_source", FileFormat::jpeg};
constexpr Format kPng{"PNG", "pngload_source", FileFormat::png, 0, inspect_png};
constexpr Format kWebp{"WebP", "webpload_source", FileFormat::webp, 3, inspect_webp};
constexpr Format kTiff{"TIFF", "tiffload_source", FileFormat::tiff, 2, inspect_tiff};
constexpr Format kAvif{"AVIF", "heifload_source", FileFormat::avif, 6, inspect_heif};
constexpr Format kHeic{"HEIC", "heifload_source", FileFormat::heic, 4, inspect_heif};
constexpr Format kGif{"GIF", "gifload_source", FileFormat::png, 3};
constexpr Format kBmp{"BMP", "", FileFormat::png, 1};
constexpr Format kPdf{"PDF", ""};
constexpr Format kSvg{"SVG", ""};
constexpr Format kJpegXl{"JPEG XL", ""};
constexpr Format kJpeg2000{"JPEG 2000", ""};

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  const Format* format;
};

constexpr auto kSignatures = std::to_array<Signature>({
    {0, "\xFF\xD8\xFF", &kJpeg},
    {0, "\x89PNG", &kPng},
    {8, "WEBP", &kWebp},
    {0, "II*\0"sv, &kTiff},
    {0, "MM\0*"sv, &kTiff},
    {0, "II+\0"sv, &kTiff},
    {0, "MM\0+"sv, &kTiff},
    {4, "ftypavi", &kAvif},
    {4, "ftyphei", &kHeic},
    {4, "ftyphev", &kHeic},
    {4, "ftypmif1", &kHeic},
    {4, "ftypmsf1", &kHeic},
    {0, "GIF8", &kGif},
    {0, "%PDF", &kPdf},
    {0, "\xFF\x0A", &kJpegXl},
    {4, "JXL \r\n", &kJpegXl},
    {4, "jP  \r\n", &kJpeg2000},
    {0, "\xFF\x4F\xFF\x51", &kJpeg2000},
});

// The refused formats are here too, so that a folder of them is not passed over in silence.
constexpr auto kExtensions = std::to_array<std::string_view>(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".avif", ".heic", ".heif",
     ".gif", ".bmp", ".pdf", ".svg", ".jxl", ".jp2", ".j2k"});

}  // namespace

const Format* detect_format(std::string_view head) {
  head = head.substr(0, kSignatureBytes);
  for (const auto& [offset, bytes, format] : kSignatures) {
    if (head.size() > offset && head.substr(offset).starts_with(bytes)) return format;
  }
  // Text may begin with BM too, but has no zeros where a bitmap gives its header's length.
  if (head.starts_with("BM") && (head.size() < 18 || head[17] == '\0')) return &kBmp;
  return head.find("<svg") != std::string_view::npos ? &kSvg : nullptr;
}

bool has_picture_extension(const std::filesystem::path& file) {
  return std::ranges::count(kExtensions, lower_case(file.extension().string())) > 0;
}

bool looks_like_picture(const std::filesystem::path& file) {
  if (file.filename().string().starts_with('.')) return false;
  if (has_picture_extension(file)) return true;
  try {
    const Format* format = detect_format(read_file(file, kSignatureBytes));
    // Camera raw files begin like a TIFF, whose first page is only a thumbnail.
    return format != nullptr && format->is_readable() &&
           (format != &kTiff || !file.has_extension());
  } catch (const Error&) {
    return false;
  }
}

}  // namespace fovea
