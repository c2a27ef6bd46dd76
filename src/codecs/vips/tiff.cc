// Reads a TIFF's tags with libtiff. libvips decodes its pixels.

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>

#include "base/bytes.h"
#include "base/fail.h"
#include "base/limits.h"
#include "codecs/exif.h"
#include "codecs/traits.h"

namespace fovea {
namespace {

// A file in memory, opened at its first page, with libtiff's messages about it.
class Tiff {
 public:
  explicit Tiff(std::string_view file) : file_(file) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), &TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), record, &errors_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), record, &warnings_);
    const auto write = [](thandle_t, void*, tmsize_t) -> tmsize_t { return -1; };
    const auto close = [](thandle_t) { return 0; };
    const auto size = [](thandle_t self) -> toff_t {
      return static_cast<Tiff*>(self)->file_.size();
    };
    tiff_.reset(TIFFClientOpenExt("the file", "r", this, read, write, seek, close, size, nullptr,
                                  nullptr, options.get()));
    if (!tiff_) fail(ErrorCode::corrupt, first_error());
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  template <typename T>
  [[nodiscard]] T tag(ttag_t number) const {
    T value{};
    TIFFGetFieldDefaulted(get(), number, &value);
    return value;
  }
  [[nodiscard]] bool is_tiled() const { return TIFFIsTiled(get()) != 0; }
  // Its tiles, or its strips.
  [[nodiscard]] std::uint32_t blocks() const {
    return is_tiled() ? TIFFNumberOfTiles(get()) : TIFFNumberOfStrips(get());
  }
  [[nodiscard]] std::uint64_t block_bytes() const {
    return is_tiled() ? TIFFTileSize64(get()) : TIFFStripSize64(get());
  }

  [[nodiscard]] std::string first_error() const {
    return errors_.empty() ? "it cannot be read" : errors_.front();
  }
  [[nodiscard]] std::optional<std::string> warning_with(std::string_view words) const {
    for (const std::string& warning : warnings_) {
      if (warning.contains(words)) return warning;
    }
    return std::nullopt;
  }

 private:
  static int record(TIFF* /*tiff*/, void* list, const char* /*module*/, const char* format,
                    va_list arguments) {
    constexpr std::size_t kMostMessages = 1000;
    auto& messages = *static_cast<std::vector<std::string>*>(list);
    std::array<char, 200> text{};
    if (messages.size() < kMostMessages &&
        vsnprintf(text.data(), text.size(), format, arguments) > 0)
      messages.emplace_back(text.data());
    return 1;  // No other handler is to be called.
  }

  static tmsize_t read(thandle_t handle, void* out, tmsize_t length) {
    Tiff& self = *static_cast<Tiff*>(handle);
    if (self.position_ >= self.file_.size()) return 0;
    const std::size_t count = self.file_.copy(static_cast<char*>(out), length, self.position_);
    self.position_ += count;
    return static_cast<tmsize_t>(count);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int whence) {
    Tiff& self = *static_cast<Tiff*>(handle);
    if (whence == SEEK_SET) self.position_ = 0;
    if (whence == SEEK_END) self.position_ = self.file_.size();
    return self.position_ += offset;
  }

  std::string_view file_;
  std::uint64_t position_ = 0;
  std::vector<std::string> errors_;
  std::vector<std::string> warnings_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, &TIFFClose};
};

// The memory that is set aside for a picture goes by its size, so its tiles may not be far larger.
void require_modest_blocks(const Tiff& tiff) {
  const double picture = static_cast<double>(TIFFRasterScanlineSize64(tiff.get())) *
                         tiff.tag<std::uint32_t>(TIFFTAG_IMAGELENGTH);
  if (static_cast<double>(tiff.block_bytes()) > 2 * picture + 32 * limits::kMegabyte)
    fail(ErrorCode::unsupported_format, "tiles far larger than the picture");
}

// The bundled libvips has a libtiff of its own, with fewer codecs. And libvips 8.18.7 fails on
// 8-bit Lab.
void require_codec_in_libvips([[maybe_unused]] const Tiff& tiff) {
#ifdef FOVEA_BUNDLE
  constexpr std::array kPresent = {
      COMPRESSION_NONE,     COMPRESSION_CCITTRLE, COMPRESSION_CCITTFAX3,     COMPRESSION_CCITTFAX4,
      COMPRESSION_LZW,      COMPRESSION_JPEG,     COMPRESSION_ADOBE_DEFLATE, COMPRESSION_DEFLATE,
      COMPRESSION_PACKBITS, COMPRESSION_SGILOG,   COMPRESSION_SGILOG24,      COMPRESSION_WEBP};
  if (const auto code = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
      !std::ranges::contains(kPresent, code)) {
    fail(ErrorCode::unsupported_format, TIFFFindCODEC(code)->name,
         " compression, which only the conda package and a build by `make` have");
  }
  if (tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_CIELAB &&
      tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) == 8)
    fail(ErrorCode::unsupported_format,
         "8-bit Lab, which only the conda package and a build by `make` read");
#endif
}

void find_alpha(const Tiff& tiff, FileTraits& traits) {
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
  traits.extra_bands = count;
  for (int i = count - 1; i >= 0; --i) {
    if (kinds[i] != EXTRASAMPLE_UNSPECIFIED) traits.alpha_among_extra = i;
  }
  // OpenCV writes RGBA without the tag, which libtiff then makes up.
  if (count == 1 && tiff.warning_with("ExtraSamples")) traits.alpha_among_extra = 0;
}

// TIFF 6.0, sections 20 and 21. libtiff converts what is subsampled, or compressed as JPEG.
std::vector<double> ycbcr_to_rgb(const Tiff& tiff) {
  const auto compression = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (tiff.tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC) != PHOTOMETRIC_YCBCR ||
      compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG) {
    return {};
  }
  std::uint16_t across = 0;
  std::uint16_t down = 0;
  TIFFGetFieldDefaulted(tiff.get(), TIFFTAG_YCBCRSUBSAMPLING, &across, &down);
  const auto* luma = tiff.tag<const float*>(TIFFTAG_YCBCRCOEFFICIENTS);
  const auto* range = tiff.tag<const float*>(TIFFTAG_REFERENCEBLACKWHITE);
  if (across != 1 || down != 1 || luma == nullptr || range == nullptr) return {};

  const double red = 2 - 2.0 * luma[0];
  const double blue = 2 - 2.0 * luma[2];
  const double top =
      (1U << std::min(16U, unsigned{tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)})) - 1;
  const std::array spans = {top, (top - 1) / 2, (top - 1) / 2};
  std::vector<double> matrix;
  for (const std::array<double, 3>& row :
       {std::array{1.0, 0.0, red},
        std::array{1.0, -blue * luma[2] / luma[1], -red * luma[0] / luma[1]},
        std::array{1.0, blue, 0.0}}) {
    double offset = 0;
    for (std::size_t i = 0; i < row.size(); ++i) {
      matrix.push_back(row.at(i) * spans.at(i) / (range[2 * i + 1] - range[2 * i]));
      offset -= matrix.back() * range[2 * i];
    }
    matrix.push_back(offset);
  }
  return matrix;
}

// Pillow turns a TIFF by its XMP as it loads it, and a path must agree with its PIL image.
std::optional<int> orientation_in_xmp(const Tiff& tiff) {
  std::uint16_t tagged = 0;
  std::uint32_t length = 0;
  const char* xmp = nullptr;
  if (TIFFGetField(tiff.get(), TIFFTAG_ORIENTATION, &tagged) != 0 ||
      TIFFGetField(tiff.get(), TIFFTAG_XMLPACKET, &length, &xmp) == 0) {
    return std::nullopt;
  }
  return xmp_orientation({xmp, length});
}

// How many of the zeros that end the file lie within a compressed strip or tile.
std::size_t count_zeros_in_blocks(const Tiff& tiff, std::string_view file) {
  const std::uint64_t first_zero = file.size() - count_trailing_nul_bytes(file);
  if (first_zero == file.size() || tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE)
    return 0;
  std::uint64_t end = first_zero;
  for (std::uint32_t i = 0; i < tiff.blocks(); ++i)
    end = std::max(end, TIFFGetStrileOffset(tiff.get(), i) + TIFFGetStrileByteCount(tiff.get(), i));
  return std::min<std::uint64_t>(end, file.size()) - first_zero;
}

}  // namespace

FileTraits inspect_tiff(std::string_view file) {
  const Tiff tiff(file);
  if (const auto code = tiff.tag<std::uint16_t>(TIFFTAG_COMPRESSION);
      TIFFIsCODECConfigured(code) == 0)
    fail(ErrorCode::unsupported_format, "compression scheme ", code);
  require_codec_in_libvips(tiff);
  require_modest_blocks(tiff);
  FileTraits traits{.orientation = orientation_in_xmp(tiff), .ycbcr_to_rgb = ycbcr_to_rgb(tiff)};
  find_alpha(tiff, traits);
  traits.zeros_in_picture = count_zeros_in_blocks(tiff, file);
  std::uint16_t photometric = PHOTOMETRIC_MINISBLACK;
  TIFFGetField(tiff.get(), TIFFTAG_PHOTOMETRIC, &photometric);
  traits.is_negative = photometric == PHOTOMETRIC_MINISWHITE &&
                       tiff.tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT) != SAMPLEFORMAT_UINT;
  const bool has_planes = tiff.tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  traits.layout =
      message(tiff.tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), " channels of ",
              tiff.tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE), " bits",
              has_planes ? ", in separate planes" : "", tiff.is_tiled() ? ", tiled" : "");
  return traits;
}

std::optional<std::string> find_tiff_damage(std::string_view file) {
  const Tiff tiff(file);
  std::vector<char> block(tiff.block_bytes());
  const auto decode = tiff.is_tiled() ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  for (std::uint32_t i = 0; i < tiff.blocks(); ++i) {
    // GDAL leaves out the tiles that are empty.
    if (TIFFGetStrileByteCount(tiff.get(), i) == 0 && TIFFGetStrileOffset(tiff.get(), i) == 0)
      continue;
    if (decode(tiff.get(), i, block.data(), std::ssize(block)) < 0) return tiff.first_error();
  }
  for (const std::string_view words :
       {"premature end", "Premature", "bad Huffman", "Not enough data"}) {
    if (auto warning = tiff.warning_with(words)) return warning;
  }
  return std::nullopt;
}

}  // namespace fovea
