// A WebP is a RIFF file: a header, and then chunks that each give their type and length.

#include "base/bytes.h"
#include "codecs/traits.h"

namespace fovea {

FileTraits inspect_webp(std::string_view file) {
  constexpr std::size_t kFrameHeader = 16;
  FileTraits traits;
  bool is_first = true;
  for (std::uint64_t at = 12; at + 8 <= file.size();) {
    const std::string_view type = file.substr(at, 4);
    const std::uint64_t length = read_unsigned(file, at + 4, 4, std::endian::little);
    if (type == "VP8 " || type == "VP8L") {
      if (is_first) traits.is_lossless_webp = type == "VP8L";
      is_first = false;
      traits.zeros_in_picture = count_trailing_nul_bytes(file.substr(at + 8, length));
    }
    at += 8 + (type == "ANMF" ? kFrameHeader : length + length % 2);  // A frame holds chunks too.
  }
  return traits;
}

}  // namespace fovea
