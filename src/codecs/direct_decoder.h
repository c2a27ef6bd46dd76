// Decodes JPEGs and plain PNGs whole into memory, so that they need no libvips.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "codecs/jpeg.h"
#include "codecs/picture_file.h"
#include "codecs/png_reader.h"

namespace fovea {

// Several threads may use one at once. `reduction` is how many times smaller than stored the
// picture may come.
class DirectDecoder {
 public:
  // Reads the header. Null for a file that is neither. `file` outlives the result.
  static std::unique_ptr<DirectDecoder> open(const PictureFile& file);

  DirectDecoder(const PictureFile& file, JpegHeader jpeg);
  DirectDecoder(const PictureFile& file, PlainPng png);

  [[nodiscard]] const PictureHeader& header() const { return header_; }
  [[nodiscard]] const std::string& profile() const { return png_ ? png_->profile : jpeg_.profile; }
  // If not, the profile stands for other tags, which a new file would lack.
  [[nodiscard]] bool is_own_profile() const { return !png_ || png_->is_own_profile; }
  [[nodiscard]] Size reduced_size(int reduction) const;
  // False for CMYK, and for a picture that is too large to hold.
  [[nodiscard]] bool can_hold(int reduction) const;

  // A box of the stored pixels at `size`, in the profile's colours. Nothing if it is for libvips
  // after all. Throws Error for a damaged JPEG.
  [[nodiscard]] std::optional<Rgb> read(Box box, Size size, Interpolation interpolation) const;
  [[nodiscard]] bool is_grey_png() const { return png_ && png_->is_grey(); }
  // Of a grey PNG. Otherwise nothing.
  [[nodiscard]] std::optional<Map> read_levels() const {
    return png_ && png_->is_grey() ? png_->decode_levels(file_.read().view()) : std::nullopt;
  }
  // Null unless it is a JPEG that can be held.
  [[nodiscard]] std::shared_ptr<const YCbCr> read_planes(int reduction) const;

 private:
  static constexpr std::size_t kMostKept = kMostKeptBytes / 3;  // Pixels.

  [[nodiscard]] int worthwhile(int reduction) const;
  [[nodiscard]] std::shared_ptr<Rgb> read_png(int reduction) const;

  const PictureFile& file_;
  PictureHeader header_;
  JpegHeader jpeg_;
  std::optional<PlainPng> png_;

  mutable std::mutex mutex_;
  mutable bool is_for_vips_ = false;
  // A small picture is kept, so that its overlay or thumbnail needs no second decoding.
  mutable std::shared_ptr<Rgb> png_pixels_;
  mutable std::shared_ptr<const YCbCr> planes_;
  mutable Size planes_size_;
};

}  // namespace fovea
