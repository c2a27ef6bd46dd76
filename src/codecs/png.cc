#include "codecs/png.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <cstdint>
#include <map>

#include "base/bytes.h"
#include "codecs/exif.h"
#include "codecs/profile.h"
#include "codecs/traits.h"

namespace fovea {
namespace {

using Chunks = std::map<std::string_view, std::string_view>;

// The order of precedence is that of PNG's third edition. A profile is as good as SDR code points,
// and a crop can keep it.
std::string make_tag_profile(Chunks& chunks) {
  const auto number = [&](std::string_view type, std::size_t place, unsigned width) {
    return static_cast<double>(read_unsigned(chunks[type], place * width, width, std::endian::big));
  };
  if (chunks["cICP"].size() == 4) {
    const Cicp cicp{static_cast<int>(number("cICP", 0, 1)), static_cast<int>(number("cICP", 1, 1)),
                    number("cICP", 3, 1) != 0};
    if (cicp.is_hdr() || !chunks.contains("iCCP")) return make_profile(cicp);
  }
  if (chunks.contains("iCCP") || chunks.contains("sRGB")) return {};
  constexpr double kUnit = 100'000;
  Chromaticities chromaticities = kSrgbChromaticities;
  for (std::size_t i = 0; i < chromaticities.size() && chunks["cHRM"].size() == 32; ++i)
    chromaticities.at(i) = number("cHRM", i, 4) / kUnit;
  const double encoding = number("gAMA", 0, 4) / kUnit;
  return make_profile(chromaticities, encoding >= 0.1 && encoding <= 10 ? 1 / encoding : 2.2);
}

// ImageMagick puts EXIF after the pixels, where libvips does not look. EXIF takes under 64 kB.
std::optional<int> orientation_after_pixels(std::string_view file) {
  const std::string_view tail =
      file.substr(file.size() - std::min<std::size_t>(file.size(), 70'000));
  const std::size_t type = tail.rfind("eXIf");
  return type == std::string_view::npos ? std::nullopt : exif_orientation(tail.substr(type + 4));
}

}  // namespace

std::optional<PngChunk> take_chunk(std::string_view& rest) {
  const std::uint64_t length = read_unsigned(rest, 0, 4, std::endian::big);
  if (rest.size() < length + 12) return std::nullopt;
  const PngChunk chunk{rest.substr(4, 4), rest.substr(8, length), rest.substr(0, length + 12)};
  rest.remove_prefix(chunk.whole.size());
  return chunk;
}

std::string big_endian(std::size_t value) {
  return {static_cast<char>(value >> 24U), static_cast<char>(value >> 16U),
          static_cast<char>(value >> 8U), static_cast<char>(value)};
}

void append_chunk(std::string& png, std::string_view type, std::string_view data) {
  png += big_endian(data.size());
  const std::size_t start = png.size();
  png.append(type).append(data);
  png += big_endian(
      crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(&png[start]), png.size() - start));
}

FileTraits inspect_png(std::string_view file) {
  constexpr std::size_t kMostKinds = 100;
  std::string_view rest = file.substr(std::min(file.size(), kPngSignature.size()));
  Chunks chunks;
  while (const std::optional<PngChunk> chunk = take_chunk(rest)) {
    if (chunk->type == "IDAT" || chunks.size() == kMostKinds) break;
    chunks.emplace(chunk->type, chunk->data);
  }
  return {.profile = make_tag_profile(chunks),
          .orientation = chunks.contains("eXIf") ? std::nullopt : orientation_after_pixels(rest),
          .is_animated = read_unsigned(chunks["acTL"], 0, 4, std::endian::big) > 1};
}

}  // namespace fovea
