// The section numbers are those of the W3C's PNG specification, third edition.
#include "codecs/png_reader.h"

#include <hwy/highway.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

#include <array>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/png.h"
#include "codecs/traits.h"
#include "imgproc/kernels.h"

namespace fovea {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

bool has_right_crc(const PngChunk& chunk) {
  const std::string_view covered = chunk.whole.substr(4, 4 + chunk.data.size());
  return crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(covered.data()),
                         covered.size()) ==
         read_unsigned(chunk.whole, chunk.whole.size() - 4, 4, std::endian::big);
}

// A zlib stream: `first`, and then the IDAT chunks that `rest` begins with.
class Inflater {
 public:
  Inflater(std::string_view first, std::string_view rest) : rest_(rest) {
    isal_inflate_init(state_.get());
    state_->crc_flag = ISAL_ZLIB;
    feed(first);
  }

  // How much of `out` it filled. It stops early at its end, or at damage.
  std::size_t read(std::span<std::uint8_t> out) {
    state_->next_out = out.data();
    state_->avail_out = out.size();
    while (!is_damaged_ && !has_ended()) {
      is_damaged_ = isal_inflate(state_.get()) != ISAL_DECOMP_OK;
      if (state_->avail_out == 0 || has_ended() || is_damaged_) break;
      const std::optional<PngChunk> next = take_chunk(rest_);
      is_damaged_ = state_->avail_in > 0 || !next || next->type != "IDAT" || !has_right_crc(*next);
      if (next) feed(next->data);
    }
    return out.size() - state_->avail_out;
  }
  [[nodiscard]] bool has_ended() const {
    return !is_damaged_ && state_->block_state == ISAL_BLOCK_FINISH;
  }

 private:
  void feed(std::string_view bytes) {
    state_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes.data()));
    state_->avail_in = bytes.size();
  }

  std::unique_ptr<inflate_state> state_ = std::make_unique_for_overwrite<inflate_state>();
  std::string_view rest_;
  bool is_damaged_ = false;
};

// Empty if it is damaged or too long. A name, a zero and a method come first (11.3.2.3).
std::string inflate_profile(std::string_view chunk) {
  constexpr std::size_t kLongest = 1 << 16;
  const std::size_t name = chunk.find('\0');
  if (name == std::string_view::npos || name + 2 > chunk.size()) return {};
  Inflater inflater(chunk.substr(name + 2), {});
  std::string profile(kLongest, '\0');
  profile.resize(inflater.read({reinterpret_cast<std::uint8_t*>(profile.data()), profile.size()}));
  return inflater.has_ended() ? profile : "";
}

// Section 9. Each pixel depends on the one to its left, so a vector holds just one. Every row
// has three bytes to spare at its end.
enum Filter : std::uint8_t { kUnfiltered, kSub, kUp, kAverage, kPaeth };

template <Filter Kind>
void unfilter_pixels(const std::uint8_t* in, const std::uint8_t* above, std::ptrdiff_t step,
                     std::span<std::uint8_t> out) {
  const hn::FixedTag<std::int16_t, 4> d;
  const hn::Rebind<std::uint8_t, decltype(d)> bytes;
  auto a = hn::Zero(d);  // Left.
  auto c = hn::Zero(d);  // Above left.
  for (std::ptrdiff_t i = 0; i < std::ssize(out); i += step) {
    const auto b = hn::PromoteTo(d, hn::LoadU(bytes, above + i));
    if constexpr (Kind == kAverage) a = hn::ShiftRight<1>(hn::Add(a, b));
    if constexpr (Kind == kPaeth) {
      const auto from_a = hn::Abs(hn::Sub(b, c));
      const auto from_b = hn::Abs(hn::Sub(a, c));
      const auto from_c = hn::Abs(hn::Add(hn::Sub(b, c), hn::Sub(a, c)));
      a = hn::IfThenElse(hn::Gt(from_a, hn::Min(from_b, from_c)),
                         hn::IfThenElse(hn::Gt(from_b, from_c), c, b), a);
      c = b;
    }
    a = hn::And(hn::Add(a, hn::PromoteTo(d, hn::LoadU(bytes, in + i))), hn::Set(d, 0xFF));
    hn::StoreU(hn::DemoteTo(bytes, a), bytes, &out[i]);
  }
}

// `in` begins with its filter's number.
bool unfilter_row(const std::uint8_t* in, const std::uint8_t* above, std::ptrdiff_t step,
                  std::span<std::uint8_t> out) {
  switch (*in++) {
    case kUnfiltered:
      std::copy_n(in, out.size(), out.begin());
      return true;
    case kSub:
      unfilter_pixels<kSub>(in, above, step, out);
      return true;
    case kUp:
#pragma omp simd
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = in[i] + above[i];
      return true;
    case kAverage:
      unfilter_pixels<kAverage>(in, above, step, out);
      return true;
    case kPaeth:
      unfilter_pixels<kPaeth>(in, above, step, out);
      return true;
    default:
      return false;
  }
}

// False if a pixel is not opaque.
bool copy_colours(std::span<const std::uint8_t> row, std::span<std::uint8_t> out) {
  if (row.size() == out.size()) {
    std::ranges::copy(row, out.begin());
    return true;
  }
  if (row.size() > out.size()) return drop_alpha(row.data(), out) == 255;
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = row[i / 3];
  return true;
}

// take(y, row) may refuse a row too.
template <typename Take>
bool read_png_rows(std::string_view file, const PictureHeader& header, const Take& take) {
  std::string_view rest = file.substr(std::min(file.size(), kPngSignature.size()));
  for (std::string_view next = rest;
       next.size() >= 8 && next.substr(4, 4) != "IDAT" && take_chunk(next);)
    rest = next;
  Inflater inflater({}, rest);

  // Bands of rows, since ISA-L copies its window at each call.
  const auto step = static_cast<std::ptrdiff_t>(header.pixel_bytes);
  const std::size_t length = header.pixel_bytes * header.size.width;
  const int band = std::min(header.size.height, static_cast<int>(1 + (1 << 18) / length));
  std::vector<std::uint8_t> filtered(band * (1 + length) + 3);
  std::vector<std::uint8_t> above(length + 3);
  std::vector<std::uint8_t> row(length + 3);
  for (int y = 0; y < header.size.height; ++y) {
    if (y % band == 0) {
      const std::size_t bytes = std::min(band, header.size.height - y) * (1 + length);
      if (inflater.read(std::span(filtered).first(bytes)) != bytes) return false;
    }
    const std::span<std::uint8_t> own = std::span(row).first(length);
    if (!unfilter_row(&filtered[y % band * (1 + length)], above.data(), step, own) ||
        !take(y, own)) {
      return false;
    }
    std::swap(row, above);
  }
  return inflater.read(row) == 0 && inflater.has_ended();
}

}  // namespace

std::optional<PlainPng> PlainPng::open(std::string_view file) {
  constexpr std::size_t kMostPixels = 32'000'000;  // Since they are held whole.
  using namespace std::string_view_literals;
  std::string_view rest = file.substr(std::min(file.size(), kPngSignature.size()));
  const std::optional<PngChunk> first = take_chunk(rest);
  if (!first || first->type != "IHDR" || first->data.size() != 13 || !has_right_crc(*first))
    return {};
  const std::uint64_t width = read_unsigned(first->data, 0, 4, std::endian::big);
  const std::uint64_t height = read_unsigned(first->data, 4, 4, std::endian::big);
  constexpr std::array kKinds = {""sv, "\x08\0\0\0\0"sv, ""sv, "\x08\x02\0\0\0"sv,
                                 "\x08\x06\0\0\0"sv};
  const std::size_t channels = std::ranges::find(kKinds, first->data.substr(8)) - kKinds.begin();
  if (width * height == 0 || width * height > kMostPixels || channels == kKinds.size()) return {};

  FileTraits traits = inspect_png(file);
  PlainPng png{{.size = {static_cast<int>(width), static_cast<int>(height)},
                .has_more_frames = traits.is_animated,
                .pixel_bytes = channels},
               traits.profile};
  while (const std::optional<PngChunk> chunk = take_chunk(rest)) {
    if (chunk->type == "IDAT") {
      png.header.orientation = Orientation(traits.orientation.value_or(1));
      return png;
    }
    const bool is_critical = chunk->type[0] < 'a';
    if (is_critical || chunk->type == "tRNS" || (png.is_grey() && chunk->type == "iCCP")) return {};
    if (chunk->type == "eXIf") {
      const std::size_t skipped = chunk->data.starts_with(kExifPrefix) ? kExifPrefix.size() : 0;
      traits.orientation = exif_orientation(chunk->data.substr(skipped));
    } else if (chunk->type == "iCCP" && png.profile.empty()) {
      png.profile = inflate_profile(chunk->data);
      png.is_own_profile = true;
      if (png.profile.empty()) return {};
    }
  }
  return {};
}

std::optional<Rgb> PlainPng::decode(std::string_view file) const {
  Rgb picture(header.size);
  const auto take = [&](int y, std::span<const std::uint8_t> row) {
    return copy_colours(row, picture.row(y));
  };
  if (!read_png_rows(file, header, take)) return {};
  return picture;
}

std::optional<Map> PlainPng::decode_levels(std::string_view file) const {
  if (!is_grey()) return {};
  Map map(header.size);
  const auto take = [&](int y, std::span<const std::uint8_t> row) {
    std::ranges::copy(row, map.row(y).begin());
    return true;
  };
  if (!read_png_rows(file, header, take)) return {};
  return map;
}

}  // namespace fovea
