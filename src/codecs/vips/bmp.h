// A BMP decoder.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "fovea/raster.h"

namespace fovea {

// A Windows or OS/2 bitmap. libvips reads those only through ImageMagick, which it does not trust.
// It throws Error with the cause alone.
class Bmp {
 public:
  explicit Bmp(std::string_view file);  // Reads the header. `file` must outlive this.

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] bool has_alpha() const { return masks_[3] != 0; }
  [[nodiscard]] std::string_view profile() const { return profile_; }
  [[nodiscard]] Rgba decode() const;

 private:
  [[nodiscard]] std::uint32_t number(std::uint64_t offset, unsigned width) const;
  void read_masks(std::uint32_t header_bytes, std::uint32_t compression);
  void set_pixel(std::uint32_t value, int x, int stored_row, Rgba& out) const;
  void decode_rows(Rgba& out) const;
  void decode_rle(Rgba& out) const;

  std::string_view file_;
  Size size_;
  bool is_top_down_ = false;
  unsigned bits_ = 0;
  bool is_rle_ = false;
  std::array<std::uint32_t, 4> masks_ = {};  // Of red, green, blue and alpha.
  std::string_view palette_;
  unsigned palette_step_ = 4;
  std::string_view pixels_;
  std::string_view profile_;
};

}  // namespace fovea
