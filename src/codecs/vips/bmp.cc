// The offsets are those of Microsoft's BITMAPFILEHEADER and BITMAPV5HEADER, which begins as the
// shorter headers do.
#include "codecs/vips/bmp.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/bytes.h"
#include "base/fail.h"

namespace fovea {
namespace {

constexpr std::uint32_t kFileHeaderBytes = 14;
constexpr std::uint32_t kCoreHeaderBytes = 12;  // OS/2's, with sides of 16 bits.
constexpr std::uint32_t kOs2HeaderBytes = 64;   // Its second, with other kinds of compression.
enum Compression : std::uint8_t {
  kPlain = 0,
  kRle8 = 1,
  kRle4 = 2,
  kBitFields = 3,
  kAlphaBitFields = 6
};

[[noreturn]] void fail_as_cut_off() { fail(ErrorCode::corrupt, "its pixels end early"); }

std::string_view slice(std::string_view bytes, std::uint64_t start,
                       std::uint64_t length = std::string_view::npos) {
  return bytes.substr(std::min<std::uint64_t>(start, bytes.size()), length);
}

// The index'th value of `bits` bits. Those within a byte start at its top.
std::uint32_t packed_value(std::string_view bytes, std::uint64_t index, unsigned bits) {
  if (bits >= 8) return read_unsigned(bytes, index * bits / 8, bits / 8, std::endian::little);
  const std::uint32_t byte = read_unsigned(bytes, index * bits / 8, 1, std::endian::little);
  return byte >> (8 - bits - index * bits % 8) & ((1U << bits) - 1);
}

std::uint8_t masked_level(std::uint32_t value, std::uint32_t mask) {
  if (mask == 0) return 255;
  const int shift = std::countr_zero(mask);
  const std::uint64_t level = (value & mask) >> shift;
  const std::uint64_t top = mask >> shift;
  return top == 255 ? level : (255 * level + top / 2) / top;
}

}  // namespace

Bmp::Bmp(std::string_view file) : file_(file) {
  const std::uint32_t header = number(14, 4);
  if (header < kCoreHeaderBytes || file.size() < std::uint64_t{kFileHeaderBytes} + header)
    fail(ErrorCode::corrupt, "its header cannot be read");
  const bool is_core = header == kCoreHeaderBytes;
  const auto width = static_cast<std::int32_t>(is_core ? number(18, 2) : number(18, 4));
  const auto height = static_cast<std::int32_t>(is_core ? number(20, 2) : number(22, 4));
  if (width < 1 || height == 0 || height == std::numeric_limits<std::int32_t>::min())
    fail(ErrorCode::corrupt, "it has no size");
  size_ = {width, std::abs(height)};
  is_top_down_ = height < 0;
  bits_ = number(is_core ? 24 : 28, 2);

  const std::uint32_t compression = header >= 20 ? number(30, 4) : 0;
  is_rle_ = (compression == kRle8 && bits_ == 8) || (compression == kRle4 && bits_ == 4);
  const bool has_masks = (compression == kBitFields || compression == kAlphaBitFields) &&
                         bits_ >= 16 && header != kOs2HeaderBytes;
  const bool is_whole_bytes = bits_ == 24 || (std::has_single_bit(bits_) && bits_ <= 32);
  if (!is_whole_bytes || (compression != kPlain && !is_rle_ && !has_masks))
    fail(ErrorCode::unsupported_format, "compression ", compression, " with ", bits_,
         " bits a pixel");
  read_masks(header, compression);

  palette_step_ = is_core ? 3 : 4;
  palette_ = slice(file.substr(0, number(10, 4)), kFileHeaderBytes + header);
  pixels_ = slice(file, number(10, 4));
  if (header >= 124 && file.substr(70, 4) == "DEBM")  // PROFILE_EMBEDDED
    profile_ = slice(file, std::uint64_t{kFileHeaderBytes} + number(126, 4), number(130, 4));
}

std::uint32_t Bmp::number(std::uint64_t offset, unsigned width) const {
  return read_unsigned(file_, offset, width, std::endian::little);
}

void Bmp::read_masks(std::uint32_t header_bytes, std::uint32_t compression) {
  if (bits_ < 16) return;
  if (compression != kPlain) {
    masks_ = {number(54, 4), number(58, 4), number(62, 4), 0};
  } else if (bits_ == 16) {
    masks_ = {0x7C00, 0x3E0, 0x1F, 0};
  } else {
    masks_ = {0xFF0000, 0xFF00, 0xFF, 0};
  }
  const bool names_alpha = header_bytes >= 56 && header_bytes != kOs2HeaderBytes && bits_ != 24;
  if (names_alpha || compression == kAlphaBitFields) masks_[3] = number(66, 4);
}

void Bmp::set_pixel(std::uint32_t value, int x, int stored_row, Rgba& out) const {
  const int y = is_top_down_ ? stored_row : size_.height - 1 - stored_row;
  if (bits_ <= 8) {
    value = read_unsigned(palette_, std::uint64_t{value} * palette_step_, 3, std::endian::little);
    for (int c = 0; c < 3; ++c) out.at(x, y, c) = value >> (16U - 8U * c);
    return;
  }
  for (int c = 0; c < 4; ++c) out.at(x, y, c) = masked_level(value, masks_.at(c));
}

void Bmp::decode_rows(Rgba& out) const {
  const std::uint64_t used = (std::uint64_t{bits_} * size_.width + 7) / 8;
  const std::uint64_t stride = (used + 3) / 4 * 4;
  if (pixels_.size() < stride * (size_.height - 1) + used) fail_as_cut_off();
  for (int y = 0; y < size_.height; ++y) {
    const std::string_view row = pixels_.substr(stride * y, used);
    for (int x = 0; x < size_.width; ++x) set_pixel(packed_value(row, x, bits_), x, y, out);
  }
}

// Pairs of bytes: a count and the value to repeat, or 0 and a command.
void Bmp::decode_rle(Rgba& out) const {
  enum Command : std::uint8_t { kEndOfRow, kEndOfPicture, kMove };  // Or so many plain values.
  std::string_view rest = pixels_;
  const auto take = [&](std::size_t bytes) {
    if (rest.size() < bytes) fail_as_cut_off();
    const std::string_view taken = rest.substr(0, bytes);
    rest.remove_prefix(bytes);
    return taken;
  };
  std::int64_t x = 0;
  std::int64_t y = 0;
  const auto put = [&](std::string_view values, unsigned count, unsigned period) {
    for (unsigned i = 0; i < count && x < size_.width; ++i) {
      set_pixel(packed_value(values, i % period, bits_), static_cast<int>(x++), static_cast<int>(y),
                out);
    }
  };
  while (y < size_.height && (y + 1 < size_.height || x < size_.width)) {
    const std::string_view pair = take(2);
    const unsigned count = packed_value(pair, 0, 8);
    const unsigned command = packed_value(pair, 1, 8);
    if (count > 0) {
      put(pair.substr(1), count, 8 / bits_);
    } else if (command == kEndOfPicture) {
      return;
    } else if (command == kEndOfRow) {
      x = 0;
      ++y;
    } else if (command == kMove) {
      const std::string_view step = take(2);
      x += packed_value(step, 0, 8);
      y += packed_value(step, 1, 8);
    } else {
      put(take((std::size_t{command} * bits_ + 15) / 16 * 2), command, command);
    }
  }
}

Rgba Bmp::decode() const {
  Rgba out(size_, 255);
  if (is_rle_) {
    decode_rle(out);
  } else {
    decode_rows(out);
  }
  // Some programs name an alpha channel and leave it empty.
  bool is_visible = !has_alpha();
  for (std::size_t i = 3; i < out.values.size() && !is_visible; i += 4)
    is_visible = out.values[i] > 0;
  for (std::size_t i = 3; i < out.values.size() && !is_visible; i += 4) out.values[i] = 255;
  return out;
}

}  // namespace fovea
