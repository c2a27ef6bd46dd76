#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/fail.h"
#include "codecs/jpeg.h"
#include "codecs/png.h"
#include "fovea/image.h"
#include "imgproc/kernels.h"

namespace fovea {
namespace {

// Each row as its difference from the row above, which for a smooth map is nearly all zeros.
void filter_rows(const Grey& picture, int top, int bottom, std::vector<std::uint8_t>& out) {
  constexpr std::uint8_t kFilterUp = 2;
  const std::size_t width = picture.size.width;
  out.resize((width + 1) * (bottom - top));
  for (int y = top; y < bottom; ++y) {
    const std::span<std::uint8_t> row = std::span(out).subspan((width + 1) * (y - top), width + 1);
    row[0] = kFilterUp;
    if (y == 0) std::ranges::copy(picture.row(y), row.begin() + 1);
    if (y > 0) subtract_bytes(picture.row(y).data(), picture.row(y - 1).data(), row.subspan(1));
  }
}

}  // namespace

// Not through libvips, whose libpng and zlib take several times as long as ISA-L on a map.
std::string encode_png(const Grey& picture) {
  constexpr int kStripBytes = 1 << 17;
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  std::vector<std::uint8_t> tables(ISAL_DEF_LVL1_DEFAULT);
  isal_deflate_init(stream.get());
  stream->level = 1;
  stream->level_buf = tables.data();
  stream->level_buf_size = tables.size();
  stream->gzip_flag = IGZIP_ZLIB;

  std::string png(kPngSignature);
  const std::string eight_bit_grey = {8, 0, 0, 0, 0};
  append_chunk(png, "IHDR",
               big_endian(picture.size.width) + big_endian(picture.size.height) + eight_bit_grey);
  std::vector<std::uint8_t> strip;
  std::string packed(kStripBytes, '\0');
  for (int top = 0, bottom = 0; top < picture.size.height; top = bottom) {
    bottom = std::min(picture.size.height, top + 1 + kStripBytes / picture.size.width);
    filter_rows(picture, top, bottom, strip);
    stream->next_in = strip.data();
    stream->avail_in = strip.size();
    stream->end_of_stream = bottom == picture.size.height ? 1 : 0;
    while (stream->end_of_stream != 0 ? stream->internal_state.state != ZSTATE_END
                                      : stream->avail_in > 0) {
      stream->next_out = reinterpret_cast<std::uint8_t*>(packed.data());
      stream->avail_out = packed.size();
      if (isal_deflate(stream.get()) != COMP_OK)
        fail(ErrorCode::internal, "ISA-L could not compress a map.");
      const std::size_t length = packed.size() - stream->avail_out;
      if (length > 0) append_chunk(png, "IDAT", {packed.data(), length});
    }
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
