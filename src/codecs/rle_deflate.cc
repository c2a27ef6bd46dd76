#include "codecs/rle_deflate.h"

#include <hwy/highway.h>
#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>

#include "codecs/png.h"

namespace fovea {
namespace {

constexpr std::size_t kLongestRun = 259;  // A literal, and the longest match.
constexpr std::size_t kEndOfBlockSymbol = 256;

// Calls take(value, length) for each run.
template <typename Take>
void for_each_run(std::span<const std::uint8_t> bytes, const Take& take) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::FixedTag<std::uint8_t, 16> d;
  std::size_t start = 0;
  const auto end_run = [&](std::size_t end) {
    for (; end - start > kLongestRun; start += kLongestRun) take(bytes[start], kLongestRun);
    take(bytes[start], end - start);
    start = end;
  };
  std::size_t at = 1;
  for (; at + 64 <= bytes.size(); at += 64) {
    std::uint64_t changes = 0;
    for (std::size_t i = 0; i < 64; i += 16)
      changes |= hn::BitsFromMask(
                     d, hn::Ne(hn::LoadU(d, &bytes[at + i]), hn::LoadU(d, &bytes[at + i - 1])))
                 << i;
    for (; changes != 0; changes &= changes - 1) end_run(at + std::countr_zero(changes));
  }
  for (; at <= bytes.size(); ++at) {
    if (at == bytes.size() || bytes[at] != bytes[at - 1]) end_run(at);
  }
}

// Section 3.2.5.
std::size_t length_symbol(std::size_t length) {
  if (length == 258) return 285;
  const std::size_t extra_bits = std::bit_width((length - 3) / 8);
  return 257 + 4 * extra_bits + ((length - 3) >> extra_bits);
}

}  // namespace

struct RleDeflater::BitWriter {
  char* out;
  Code pending;

  void put(Code code) {  // Of at most 56 bits.
    pending.bits |= code.bits << pending.length;
    pending.length += code.length;
    std::memcpy(out, &pending.bits, sizeof pending.bits);
    out += pending.length / 8;
    pending = {pending.bits >> (pending.length / 8 * 8), pending.length % 8};
  }
};

RleDeflater::RleDeflater(std::span<const std::uint8_t> sample) {
  const auto counts = std::make_unique<isal_huff_histogram>();
  constexpr std::uint64_t kWeight = 64;  // Against the one that ISA-L gives each unseen symbol.
  for_each_run(sample, [&](std::uint8_t value, std::size_t length) {
    counts->lit_len_histogram[value] += kWeight * (length < 4 ? length : 1);
    if (length < 4) return;
    counts->lit_len_histogram[length_symbol(length - 1)] += kWeight;
    counts->dist_histogram[0] += kWeight;
  });
  isal_hufftables tables{};
  isal_create_hufftables(&tables, counts.get());

  const auto join = [](Code a, Code b) {
    return Code{a.bits | b.bits << a.length, a.length + b.length};
  };
  const auto unpack = [](std::uint32_t entry) { return Code{entry / 32, entry % 32}; };
  for (std::size_t value = 0; value < literals_.size(); ++value) {
    const Code one{tables.lit_table[value], tables.lit_table_sizes[value]};
    literals_.at(value) = {one, join(one, one), join(join(one, one), one), one};
  }
  for (std::size_t length = 4; length <= kLongestRun; ++length)
    matches_.at(length) = join(unpack(tables.len_table[length - 4]), unpack(tables.dist_table[0]));

  tables.deflate_hdr[0] |= 1U;  // It is the final block.
  head_.assign("\x78\x01")
      .append(tables.deflate_hdr, tables.deflate_hdr + tables.deflate_hdr_count);
  const std::uint64_t partial = tables.deflate_hdr[tables.deflate_hdr_count];
  pending_ = {partial % (1U << tables.deflate_hdr_extra_bits), tables.deflate_hdr_extra_bits};
}

std::string RleDeflater::add(std::span<const std::uint8_t> bytes) {
  adler_ = isal_adler32(adler_, bytes.data(), bytes.size());
  // No code is longer than 15 bits.
  const auto buffer =
      std::make_unique_for_overwrite<char[]>(2 * bytes.size() + 16);  // NOLINT(*-c-arrays)
  BitWriter writer{buffer.get(), pending_};
  for_each_run(bytes, [&](std::uint8_t value, std::size_t length) {
    const Code first = literals_[value][std::min<std::size_t>(length, 4) - 1];
    const Code rest = matches_[length];
    writer.put({first.bits | rest.bits << first.length, first.length + rest.length});
  });
  pending_ = writer.pending;
  return std::exchange(head_, {}).append(buffer.get(), writer.out);
}

std::string RleDeflater::finish() {
  std::array<char, 16> buffer{};
  BitWriter writer{buffer.data(), pending_};
  writer.put(literals_[kEndOfBlockSymbol][0]);
  writer.put({0, 7});
  return std::exchange(head_, {}).append(buffer.data(), writer.out) + big_endian(adler_);
}

}  // namespace fovea
