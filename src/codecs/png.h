// The chunks that a PNG is made of.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace fovea {

inline constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1A\n";

struct PngChunk {
  std::string_view type;
  std::string_view data;
  std::string_view whole;  // With its length and its CRC.
};

// Takes the first chunk off `rest`. Nothing if no whole one is left.
std::optional<PngChunk> take_chunk(std::string_view& rest);

void append_chunk(std::string& png, std::string_view type, std::string_view data);

std::string big_endian(std::size_t value);  // In four bytes.

}  // namespace fovea
