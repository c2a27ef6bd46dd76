// Reads every JPEG, with libjpeg.
//
// libjpeg only warns both about quirks that cost no pixel and about data that ends early, which it
// fills with grey. libvips fails on every warning or on none, so it could not tell the two apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "fovea/geometry.h"

namespace fovea {

// With libjpeg's words, when part of the picture is lost.
struct JpegDamage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct JpegHeader {
  Size size;
  int channels = 0;  // 1 for grey, 3 for colour, and 4 for CMYK.
  bool has_several_scans = false;
  std::string profile;
  std::optional<int> orientation;
};

// Each call may throw JpegDamage.
class JpegReader {
 public:
  explicit JpegReader(std::string_view file);  // Reads the header. `file` outlives this.
  ~JpegReader();

  [[nodiscard]] const JpegHeader& header() const { return header_; }

  // Rows then come `shrink` times smaller: 1, 2, 4 or 8. `channels` is the header's, or 3 for grey.
  void start(int shrink, int channels);
  // Fills `out`, which may be shorter than the row. In CMYK, 0 is no ink.
  void read_row(std::span<std::uint8_t> out);
  void finish();  // Checks the rows that are left.

 private:
  struct State;
  std::unique_ptr<State> state_;
  JpegHeader header_;
};

// How many scans begin in a file. What follows its end may add a few.
std::size_t count_scans(std::string_view bytes);

}  // namespace fovea
