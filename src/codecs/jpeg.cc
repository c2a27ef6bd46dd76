#include "codecs/jpeg.h"

#include <algorithm>
#include <array>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>

// These need FILE, and each other, in this order.
#include <jpeglib.h>

#include <jerror.h>

#include "base/bytes.h"
#include "codecs/exif.h"

namespace fovea {
namespace {

struct ErrorHandler {
  jpeg_error_mgr errors;
  std::jmp_buf escape;
  std::array<char, JMSG_LENGTH_MAX> message;
  bool lacks_end_marker;
};

// libjpeg is C: an exception may not cross it, and longjmp is the way out that it documents.
// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
[[noreturn]] void give_up(j_common_ptr decoder) {
  auto* handler = static_cast<ErrorHandler*>(decoder->client_data);
  decoder->err->format_message(decoder, handler->message.data());
  std::longjmp(handler->escape, 1);
}

void classify_warning(j_common_ptr decoder, int /*level*/) {
  switch (decoder->err->msg_code) {
    case JWRN_JPEG_EOF:
      // libjpeg makes up a marker. A scan that lacks more than that will go on to hit it.
      static_cast<ErrorHandler*>(decoder->client_data)->lacks_end_marker = true;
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

}  // namespace

struct JpegReader::State {
  ErrorHandler handler{};
  jpeg_decompress_struct decoder{};
  JSAMPARRAY row = nullptr;

  ~State() { jpeg_destroy_decompress(&decoder); }

  // `call` may own nothing that needs a destructor.
  template <typename Call>
  void guard(const Call& call) {
    if (setjmp(handler.escape) != 0) throw JpegDamage(handler.message.data());
    call();
  }
};
// NOLINTEND(modernize-avoid-setjmp-longjmp)

JpegReader::JpegReader(std::string_view file) : state_(std::make_unique<State>()) {
  constexpr int kExifMarker = JPEG_APP0 + 1;
  constexpr int kProfileMarker = JPEG_APP0 + 2;
  constexpr unsigned kWhole = 0xFFFF;
  // A download that stopped may end in zeros, which would decode. Data may end in a few of its own.
  constexpr std::size_t kOwnZeros = 8;
  file.remove_suffix(std::max(count_trailing_nul_bytes(file), kOwnZeros) - kOwnZeros);

  jpeg_decompress_struct& decoder = state_->decoder;
  decoder.err = jpeg_std_error(&state_->handler.errors);
  decoder.err->error_exit = give_up;
  decoder.err->emit_message = classify_warning;
  decoder.client_data = &state_->handler;
  JOCTET* profile = nullptr;
  unsigned profile_bytes = 0;
  state_->guard([&] {
    jpeg_create_decompress(&decoder);
    jpeg_mem_src(&decoder, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    jpeg_save_markers(&decoder, kExifMarker, kWhole);
    jpeg_save_markers(&decoder, kProfileMarker, kWhole);
    jpeg_read_header(&decoder, TRUE);
    header_.has_several_scans = jpeg_has_multiple_scans(&decoder) != 0;
    jpeg_read_icc_profile(&decoder, &profile, &profile_bytes);
  });
  const std::unique_ptr<JOCTET, decltype(&std::free)> owned(profile, &std::free);
  if (owned) header_.profile.assign(profile, profile + profile_bytes);
  header_.size = {static_cast<int>(decoder.image_width), static_cast<int>(decoder.image_height)};
  header_.channels = decoder.num_components;
  if (header_.channels == 2 || header_.channels > 4)
    throw JpegDamage("it is not in grey, colour or CMYK");
  for (const auto* marker = decoder.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view data(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (marker->marker != kExifMarker || !data.starts_with(kExifPrefix)) continue;
    header_.orientation = exif_orientation(data.substr(kExifPrefix.size()));
    break;
  }
}

JpegReader::~JpegReader() = default;

void JpegReader::start(int shrink, int channels) {
  jpeg_decompress_struct& decoder = state_->decoder;
  decoder.scale_denom = shrink;  // Every code is still read.
  if (channels != 1) decoder.out_color_space = channels == 4 ? JCS_CMYK : JCS_RGB;
  state_->guard([&] {
    jpeg_start_decompress(&decoder);
    state_->row = decoder.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&decoder), JPOOL_IMAGE,
                                            decoder.output_width * decoder.output_components, 1);
  });
}

void JpegReader::read_row(std::span<std::uint8_t> out) {
  state_->guard([&] { jpeg_read_scanlines(&state_->decoder, state_->row, 1); });
  std::copy_n(*state_->row, out.size(), out.begin());
  if (header_.channels != 4) return;
  for (std::uint8_t& ink : out) ink = 255 - ink;  // Adobe stores them inverted, and others follow.
}

void JpegReader::finish() {
  jpeg_decompress_struct& decoder = state_->decoder;
  while (decoder.output_scanline < decoder.output_height) read_row({});
  state_->guard([&] {
    if (state_->handler.lacks_end_marker && !has_every_scan(decoder))
      ERREXIT(&decoder, JWRN_JPEG_EOF);
  });
}

std::size_t count_scans(std::string_view bytes) {
  constexpr std::string_view kStart("\xFF\xDA\0", 3);  // The marker, and half of a short length.
  std::size_t count = 0;
  for (auto at = bytes.find(kStart); at != std::string_view::npos; at = bytes.find(kStart, at + 1))
    ++count;
  return count;
}

}  // namespace fovea
