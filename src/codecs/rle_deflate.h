// Deflate (RFC 1951) whose only matches are runs of one byte, like zlib's Z_RLE. That is all that a
// filtered map has, so it is several times as fast as a search for matches, and no larger.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

namespace fovea {

// Writes one zlib stream, of one block.
class RleDeflater {
 public:
  // The Huffman code suits `sample`, and can spell anything.
  explicit RleDeflater(std::span<const std::uint8_t> sample);

  // Each returns the next whole bytes of the stream.
  std::string add(std::span<const std::uint8_t> bytes);
  std::string finish();

 private:
  struct Code {
    std::uint64_t bits = 0;
    std::uint64_t length = 0;
  };
  struct BitWriter;

  // A run is its first bytes as literals, and any more as a match.
  std::array<std::array<Code, 4>, 257> literals_{};  // By value, and by the run's length up to 4.
  std::array<Code, 260> matches_{};                  // By the run's length.
  std::string head_;                                 // Whole bytes that are not yet returned.
  Code pending_;
  std::uint32_t adler_ = 1;
};

}  // namespace fovea
