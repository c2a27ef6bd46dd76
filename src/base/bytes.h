// Reads binary data without passing its end.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace fovea {

// The unsigned integer of `width` bytes at `offset`, or 0 if that reaches past the end.
inline std::uint64_t read_unsigned(std::string_view bytes, std::uint64_t offset, unsigned width,
                                   std::endian order) {
  if (offset > bytes.size() || width > bytes.size() - offset) return 0;
  std::uint64_t value = 0;
  for (unsigned i = 0; i < width; ++i) {
    const unsigned place = order == std::endian::big ? i : width - 1 - i;
    value = value << 8U | static_cast<unsigned char>(bytes[offset + place]);
  }
  return value;
}

inline std::size_t count_trailing_nul_bytes(std::string_view bytes) {
  return bytes.size() - (bytes.find_last_not_of('\0') + 1);
}

}  // namespace fovea
