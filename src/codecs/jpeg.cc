#include "codecs/jpeg.h"

#include <algorithm>
#include <array>
#include <bit>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>

// These need FILE, and each other, in this order.
#include <jpeglib.h>

#include <jerror.h>

#include "base/bytes.h"
#include "base/fail.h"
#include "codecs/exif.h"
#include "codecs/jpeg_dc.h"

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

struct Guarded {
  ErrorHandler handler{};

  template <typename Codec>
  void attach(Codec& codec) {
    codec.err = jpeg_std_error(&handler.errors);
    codec.err->error_exit = give_up;
    codec.err->emit_message = classify_warning;
    codec.client_data = &handler;
  }

  // `call` may own nothing that needs a destructor.
  template <typename Call>
  void guard(const Call& call) {
    if (setjmp(handler.escape) != 0) throw JpegDamage(handler.message.data());
    call();
  }
};
// NOLINTEND(modernize-avoid-setjmp-longjmp)

int jpeg_shrink(int reduction) {
  return static_cast<int>(std::bit_floor(std::min(8U, static_cast<unsigned>(reduction))));
}

template <int Channels>
std::vector<JSAMPROW> list_rows(const Raster<std::uint8_t, Channels>& raster) {
  std::vector<JSAMPROW> rows(raster.size.height);
  for (int y = 0; y < raster.size.height; ++y) rows[y] = const_cast<JSAMPROW>(raster.row(y).data());
  return rows;
}

// `read` gives its result.
template <typename Read>
auto reopen(const PictureFile& file, const JpegHeader& header, const Read& read) try {
  const FileBytes bytes = file.read();
  JpegReader reader(bytes.view());
  if (reader.header().size != header.size || reader.header().channels != header.channels ||
      reader.header().has_planes != header.has_planes) {
    throw JpegDamage("it changed while it was read");
  }
  return read(reader);
} catch (const JpegDamage& damage) {
  file.refuse(ErrorCode::corrupt, damage.what());
}

// `write` starts the encoder and gives it the pixels. It may own nothing that needs a destructor.
template <typename Write>
std::string encode(Size size, int quality, const Write& write) try {
  struct Writer : Guarded {
    jpeg_compress_struct encoder{};
    unsigned char* bytes = nullptr;
    unsigned long length = 0;

    ~Writer() {
      if (encoder.dest != nullptr)
        encoder.dest->term_destination(&encoder);  // It gives the buffer.
      jpeg_destroy_compress(&encoder);
      std::free(bytes);
    }
  } writer;
  jpeg_compress_struct& encoder = writer.encoder;
  writer.attach(encoder);
  writer.guard([&] {
    jpeg_create_compress(&encoder);
    jpeg_mem_dest(&encoder, &writer.bytes, &writer.length);
    encoder.image_width = size.width;
    encoder.image_height = size.height;
    encoder.input_components = 3;
    encoder.in_color_space = JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, quality, TRUE);
    write(encoder);
    jpeg_finish_compress(&encoder);
  });
  return {reinterpret_cast<const char*>(writer.bytes), writer.length};
} catch (const JpegDamage& error) {
  fail(ErrorCode::internal, "the JPEG encoder failed (", error.what(),
       "). Ask for another format.");
}

// What follows a file's end may add a few.
std::size_t count_scans(std::string_view bytes) {
  constexpr std::string_view kStart("\xFF\xDA\0", 3);  // The marker, and half of a short length.
  std::size_t count = 0;
  for (auto at = bytes.find(kStart); at != std::string_view::npos; at = bytes.find(kStart, at + 1))
    ++count;
  return count;
}

}  // namespace

struct JpegReader::State : Guarded {
  jpeg_decompress_struct decoder{};
  JSAMPARRAY row = nullptr;

  ~State() { jpeg_destroy_decompress(&decoder); }
};

JpegReader::JpegReader(std::string_view file) : state_(std::make_unique<State>()) {
  constexpr int kExifMarker = JPEG_APP0 + 1;
  constexpr int kProfileMarker = JPEG_APP0 + 2;
  constexpr unsigned kWhole = 0xFFFF;
  // A download that stopped may end in zeros, which would decode. Data may end in a few of its own.
  constexpr std::size_t kOwnZeros = 8;
  file.remove_suffix(std::max(count_trailing_nul_bytes(file), kOwnZeros) - kOwnZeros);

  jpeg_decompress_struct& decoder = state_->decoder;
  state_->attach(decoder);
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
  header_.has_planes =
      decoder.jpeg_color_space == JCS_YCbCr || decoder.jpeg_color_space == JCS_GRAYSCALE;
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

void JpegReader::start(int shrink) {
  jpeg_decompress_struct& decoder = state_->decoder;
  decoder.scale_denom = shrink;  // Every code is still read.
  if (header_.channels != 1) decoder.out_color_space = header_.channels == 4 ? JCS_CMYK : JCS_RGB;
  state_->guard([&] {
    jpeg_start_decompress(&decoder);
    state_->row = decoder.mem->alloc_sarray(reinterpret_cast<j_common_ptr>(&decoder), JPOOL_IMAGE,
                                            decoder.output_width * decoder.output_components, 1);
  });
}

void JpegReader::read_row(std::span<std::uint8_t> out) {
  jpeg_decompress_struct& decoder = state_->decoder;
  const bool is_whole = out.size() == std::size_t{decoder.output_width} * decoder.output_components;
  JSAMPROW row = is_whole ? out.data() : *state_->row;
  state_->guard([&] { jpeg_read_scanlines(&decoder, &row, 1); });
  if (!is_whole) std::copy_n(row, out.size(), out.begin());
  if (header_.channels != 4) return;
  for (std::uint8_t& ink : out) ink = 255 - ink;  // Adobe stores them inverted, and others follow.
}

YCbCr JpegReader::read_planes(int shrink) {
  jpeg_decompress_struct& decoder = state_->decoder;
  if (shrink == DCTSIZE && !header_.has_several_scans) {
    if (std::optional<YCbCr> small = read_block_means(decoder)) return std::move(*small);
  }
  decoder.scale_denom = shrink;
  decoder.raw_data_out = TRUE;
  state_->guard([&] { jpeg_start_decompress(&decoder); });

  YCbCr picture{header_.size, {}};
  std::vector<std::vector<JSAMPROW>> rows;
  for (const jpeg_component_info& own : std::span(decoder.comp_info, decoder.num_components)) {
    const Plane& plane =
        picture.planes.emplace_back(make_plane(decoder, own, own.DCT_h_scaled_size));
    rows.push_back(list_rows(plane.samples));
  }
  for (std::size_t band = 0; decoder.output_scanline < decoder.output_height; ++band) {
    std::array<JSAMPARRAY, 3> places{};
    for (std::size_t c = 0; c < rows.size(); ++c)
      places.at(c) = &rows[c][band * rows[c].size() / decoder.total_iMCU_rows];
    state_->guard([&] { jpeg_read_raw_data(&decoder, places.data(), MAX_SAMP_FACTOR * DCTSIZE); });
  }
  finish();
  return picture;
}

void JpegReader::finish() {
  jpeg_decompress_struct& decoder = state_->decoder;
  while (decoder.output_scanline < decoder.output_height) read_row({});
  state_->guard([&] {
    if (state_->handler.lacks_end_marker && !has_every_scan(decoder))
      ERREXIT(&decoder, JWRN_JPEG_EOF);
  });
}

PictureHeader JpegHeader::as_picture() const {
  return {.size = size,
          .orientation = Orientation(orientation.value_or(1)),
          .is_interlaced = has_several_scans,
          .pixel_bytes = static_cast<std::uint64_t>(channels)};
}

Size JpegHeader::reduced_size(int reduction) const {
  return {size.width / jpeg_shrink(reduction), size.height / jpeg_shrink(reduction)};
}

JpegHeader read_jpeg_header(const PictureFile& file) try {
  const FileBytes bytes = file.read();
  JpegHeader header = JpegReader(bytes.view()).header();
  if (header.has_several_scans && count_scans(bytes.view()) > limits::kJpegScans) {
    fail(ErrorCode::too_large, file.name(), ": is over the limit of ", limits::kJpegScans,
         " scans for a JPEG. Save it again.");
  }
  return header;
} catch (const JpegDamage&) {
  file.refuse(ErrorCode::corrupt, "its header cannot be read");
}

void read_jpeg(const PictureFile& file, const JpegHeader& header, int reduction,
               const std::function<void(JpegReader&)>& read_rows) {
  reopen(file, header, [&](JpegReader& reader) {
    reader.start(jpeg_shrink(reduction));
    read_rows(reader);
    reader.finish();
  });
}

YCbCr read_jpeg_planes(const PictureFile& file, const JpegHeader& header, int reduction) {
  return reopen(file, header,
                [&](JpegReader& reader) { return reader.read_planes(jpeg_shrink(reduction)); });
}

std::string write_jpeg(const Rgb& picture, int quality, const std::optional<JpegExtras>& extras) {
  constexpr std::string_view kXmpPrefix("http://ns.adobe.com/xap/1.0/\0", 29);
  const JpegExtras own = extras.value_or(JpegExtras());
  std::vector<std::string> markers;
  if (const std::string exif = own.credit.exif(); !exif.empty())
    markers.push_back(message(kExifPrefix, exif));
  if (!own.credit.xmp.empty()) markers.push_back(message(kXmpPrefix, own.credit.xmp));
  const auto octets = [](std::string_view bytes) {
    return reinterpret_cast<const JOCTET*>(std::to_address(bytes.begin()));
  };
  std::vector<JSAMPROW> rows = list_rows(picture);
  return encode(picture.size, quality, [&](jpeg_compress_struct& encoder) {
    if (quality >= 90) encoder.comp_info[0].h_samp_factor = encoder.comp_info[0].v_samp_factor = 1;
    encoder.optimize_coding = extras ? TRUE : FALSE;
    if (own.progressive) jpeg_simple_progression(&encoder);
    jpeg_start_compress(&encoder, TRUE);
    for (const std::string& marker : markers)
      jpeg_write_marker(&encoder, JPEG_APP0 + 1, octets(marker), marker.size());
    if (!own.profile.empty())
      jpeg_write_icc_profile(&encoder, octets(own.profile), own.profile.size());
    jpeg_write_scanlines(&encoder, rows.data(), rows.size());
  });
}

std::string write_jpeg(const YCbCr& picture, int quality) {
  std::vector<std::vector<JSAMPROW>> rows;
  rows.reserve(picture.planes.size());
  for (const Plane& plane : picture.planes) rows.push_back(list_rows(plane.samples));
  return encode(picture.size, quality, [&](jpeg_compress_struct& encoder) {
    encoder.raw_data_in = TRUE;
    jpeg_start_compress(&encoder, TRUE);
    for (int y = 0; y < picture.size.height; y += 2 * DCTSIZE) {
      std::array<JSAMPARRAY, 3> places = {&rows[0][y], &rows[1][y / 2], &rows[2][y / 2]};
      jpeg_write_raw_data(&encoder, places.data(), 2 * DCTSIZE);
    }
  });
}

}  // namespace fovea
