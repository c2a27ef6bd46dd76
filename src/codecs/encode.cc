#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/fail.h"
#include "codecs/jpeg.h"
#include "codecs/png.h"
#include "codecs/rle_deflate.h"
#include "fovea/image.h"
#include "imgproc/kernels.h"

namespace fovea {
namespace {

// Appends a row as its difference from the row above, which for a smooth map is mostly runs.
void append_filtered(const Grey& picture, int y, std::vector<std::uint8_t>& out) {
  constexpr std::uint8_t kFilterUp = 2;
  out.push_back(kFilterUp);
  out.resize(out.size() + picture.size.width);
  const std::span<std::uint8_t> row = std::span(out).last(picture.size.width);
  if (y == 0) std::ranges::copy(picture.row(y), row.begin());
  if (y > 0) subtract_bytes(picture.row(y).data(), picture.row(y - 1).data(), row);
}

}  // namespace

std::string encode_png(const Grey& picture) {
  constexpr int kSampledRows = 48;
  constexpr std::size_t kStripBytes = 1 << 16;
  const int height = picture.size.height;
  std::vector<std::uint8_t> strip;
  for (int y = height - 1; y >= 0; y -= 1 + height / kSampledRows)
    append_filtered(picture, y, strip);
  RleDeflater deflater(strip);
  strip.clear();

  std::string png(kPngSignature);
  const std::string eight_bit_grey = {8, 0, 0, 0, 0};
  append_chunk(png, "IHDR", big_endian(picture.size.width) + big_endian(height) + eight_bit_grey);
  for (int y = 0; y < height; ++y) {
    append_filtered(picture, y, strip);
    if (strip.size() < kStripBytes && y + 1 < height) continue;
    const std::string packed = deflater.add(strip);
    append_chunk(png, "IDAT", y + 1 < height ? packed : packed + deflater.finish());
    strip.clear();
  }
  append_chunk(png, "IEND", "");
  return png;
}

std::string encode_jpeg(const Rgb& picture, int quality) {
  if (std::max(picture.size.width, picture.size.height) > kLongestJpegSide) {
    fail(ErrorCode::too_large, "a JPEG cannot be ", picture.size, ": its sides end at ",
         kLongestJpegSide, " pixels. Ask for outputs other than the overlay.");
  }
  return write_jpeg(picture, std::clamp(quality, 1, 100));
}

}  // namespace fovea
