// Reads and writes every JPEG, with libjpeg.
//
// libjpeg only warns both about quirks that cost no pixel and about data that ends early, which it
// fills with grey. libvips fails on every warning or on none, so it could not tell the two apart.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include "codecs/credit.h"
#include "codecs/picture_file.h"
#include "imgproc/ycbcr.h"

namespace fovea {

// With libjpeg's words, when part of the picture is lost.
struct JpegDamage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct JpegHeader {
  Size size;
  int channels = 0;         // 1 for grey, 3 for colour, and 4 for CMYK.
  bool has_planes = false;  // It is in YCbCr or grey.
  bool has_several_scans = false;
  std::string profile;
  std::optional<int> orientation;

  [[nodiscard]] PictureHeader as_picture() const;
  [[nodiscard]] Size reduced_size(int reduction) const;  // As read_jpeg() gives it.
};

// Each call may throw JpegDamage.
class JpegReader {
 public:
  explicit JpegReader(std::string_view file);  // Reads the header. `file` outlives this.
  ~JpegReader();

  [[nodiscard]] const JpegHeader& header() const { return header_; }

  // Rows then come `shrink` times smaller: 1, 2, 4 or 8.
  void start(int shrink);
  // Fills `out`, which may be shorter than the row. In CMYK, 0 is no ink.
  void read_row(std::span<std::uint8_t> out);
  // In place of start() and the rows, for YCbCr or grey.
  YCbCr read_planes(int shrink);
  void finish();  // Checks the rows that are left.

 private:
  struct State;
  std::unique_ptr<State> state_;
  JpegHeader header_;
};

// These throw Error, which names the file. `reduction` is how many times smaller it may come.
JpegHeader read_jpeg_header(const PictureFile& file);
void read_jpeg(const PictureFile& file, const JpegHeader& header, int reduction,
               const std::function<void(JpegReader&)>& read_rows);

YCbCr read_jpeg_planes(const PictureFile& file, const JpegHeader& header, int reduction);

struct JpegExtras {
  std::string_view profile = {};
  Credit credit = {};
  bool progressive = false;
};

// Their sides are within kLongestJpegSide.
inline constexpr int kLongestJpegSide = 65500;
inline constexpr int kJpegQuality = 88;
// With `extras`, it takes a second pass to optimise the Huffman tables.
std::string write_jpeg(const Rgb& picture, int quality,
                       const std::optional<JpegExtras>& extras = {});
std::string write_jpeg(const YCbCr& picture, int quality);  // As to_420() gives it.

}  // namespace fovea
