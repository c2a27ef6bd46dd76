#include "codecs/jpeg.h"

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstring>

// These need FILE, and each other, in this order.
#include <jpeglib.h>

#include <jerror.h>

#include "base/bytes.h"

namespace fovea {
namespace {

struct Check {
  jpeg_error_mgr errors;
  std::jmp_buf escape;
  std::array<char, JMSG_LENGTH_MAX> message;
  bool lacks_end_marker;
};

// libjpeg is C: an exception may not cross it, and longjmp is the way out that it documents.
// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
[[noreturn]] void give_up(j_common_ptr decoder) {
  auto* check = static_cast<Check*>(decoder->client_data);
  decoder->err->format_message(decoder, check->message.data());
  std::longjmp(check->escape, 1);
}

void judge_warning(j_common_ptr decoder, int /*level*/) {
  switch (decoder->err->msg_code) {
    case JWRN_JPEG_EOF:
      // libjpeg makes up a marker. A scan that lacks more than that will go on to hit it.
      static_cast<Check*>(decoder->client_data)->lacks_end_marker = true;
      break;
    case JWRN_HIT_MARKER:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_MUST_RESYNC:
    case JWRN_BOGUS_PROGRESSION:
      give_up(decoder);
    default:
      break;
  }
}

// Of a file with no end marker. Arithmetic coding gives no sign of data that ends early.
bool has_every_scan(const jpeg_decompress_struct& decoder) {
  for (int i = 0; i < decoder.num_components; ++i) {
    if (decoder.comp_info[i].quant_table == nullptr) return false;  // Its first scan sets this.
    // In a progressive file, how many low bits of each coefficient are still to come.
    if (decoder.coef_bits != nullptr && std::ranges::count(decoder.coef_bits[i], 0) != DCTSIZE2)
      return false;
  }
  return decoder.arith_code == 0;
}

bool decodes_whole(jpeg_decompress_struct& decoder, Check& check, std::string_view bytes,
                   int shrink, Rgb* pixels) {
  if (setjmp(check.escape) != 0) return false;
  jpeg_create_decompress(&decoder);
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&decoder, TRUE);
  decoder.scale_denom = shrink;  // Every code is still read.
  if (pixels != nullptr) decoder.out_color_space = JCS_RGB;
  jpeg_start_decompress(&decoder);
  JSAMPARRAY row = decoder.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&decoder), JPOOL_IMAGE,
                                             decoder.output_width * decoder.output_components, 1);
  while (decoder.output_scanline < decoder.output_height) {
    const auto y = static_cast<int>(decoder.output_scanline);
    jpeg_read_scanlines(&decoder, row, 1);
    if (pixels == nullptr || y >= pixels->size.height) continue;
    const std::span<std::uint8_t> out = pixels->row(y);
    std::memcpy(out.data(), *row, std::min(out.size(), std::size_t{3} * decoder.output_width));
  }
  if (check.lacks_end_marker && !has_every_scan(decoder)) ERREXIT(&decoder, JWRN_JPEG_EOF);
  return true;
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

}  // namespace

std::optional<std::string> read_jpeg(std::string_view bytes, int shrink, Rgb* pixels) {
  // A download that stopped may end in zeros, which would decode. Data may end in a few of its own.
  constexpr std::size_t kOwnZeros = 8;
  bytes.remove_suffix(std::max(count_trailing_zeros(bytes), kOwnZeros) - kOwnZeros);
  Check check{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&check.errors);
  decoder.client_data = &check;
  check.errors.error_exit = give_up;
  check.errors.emit_message = judge_warning;
  const bool whole = decodes_whole(decoder, check, bytes, shrink, pixels);
  jpeg_destroy_decompress(&decoder);
  if (whole) return std::nullopt;
  return check.message.data();
}

std::size_t count_scans(std::string_view bytes) {
  constexpr std::string_view kStart("\xFF\xDA\0", 3);  // The marker, and half of a short length.
  std::size_t count = 0;
  for (auto at = bytes.find(kStart); at != std::string_view::npos; at = bytes.find(kStart, at + 1))
    ++count;
  return count;
}

}  // namespace fovea
