#include "image/jpeg_damage.h"

#include <array>
#include <csetjmp>
#include <cstdio>

// These need FILE, and each other, in this order.
#include <jpeglib.h>

#include <jerror.h>

namespace fovea {
namespace {

struct Check {
  jpeg_error_mgr errors;
  std::jmp_buf escape;
  std::array<char, JMSG_LENGTH_MAX> message;
  bool one_huffman_scan;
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
      // A lone Huffman scan that lacks more than its end marker will go on to hit that marker.
      if (static_cast<Check*>(decoder->client_data)->one_huffman_scan) break;
      [[fallthrough]];
    case JWRN_HIT_MARKER:
    case JWRN_HUFF_BAD_CODE:
    case JWRN_MUST_RESYNC:
    case JWRN_BOGUS_PROGRESSION:
      give_up(decoder);
    default:
      break;
  }
}

bool decodes_whole(jpeg_decompress_struct& decoder, Check& check, std::string_view bytes) {
  if (setjmp(check.escape) != 0) return false;
  jpeg_create_decompress(&decoder);
  jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  jpeg_read_header(&decoder, TRUE);
  check.one_huffman_scan = jpeg_has_multiple_scans(&decoder) == 0 && decoder.arith_code == 0;
  decoder.scale_denom = 8;  // Every code is still read.
  jpeg_start_decompress(&decoder);
  JSAMPARRAY row = decoder.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&decoder), JPOOL_IMAGE,
                                             decoder.output_width * decoder.output_components, 1);
  while (decoder.output_scanline < decoder.output_height) jpeg_read_scanlines(&decoder, row, 1);
  return true;
}
// NOLINTEND(modernize-avoid-setjmp-longjmp)

}  // namespace

std::optional<std::string> jpeg_damage(std::string_view bytes) {
  Check check{};
  jpeg_decompress_struct decoder{};
  decoder.err = jpeg_std_error(&check.errors);
  decoder.client_data = &check;
  check.errors.error_exit = give_up;
  check.errors.emit_message = judge_warning;
  const bool whole = decodes_whole(decoder, check, bytes);
  jpeg_destroy_decompress(&decoder);
  if (whole) return std::nullopt;
  return check.message.data();
}

}  // namespace fovea
