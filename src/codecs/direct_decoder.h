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

  // In the profile's colours. Null if it is for libvips after all. Throws Error for a damaged JPEG.
  [[nodiscard]] std::shared_ptr<Rgb> decode(int reduction) const;

 private:
  const PictureFile& file_;
  PictureHeader header_;
  JpegHeader jpeg_;
  std::optional<PlainPng> png_;

  mutable std::mutex mutex_;
  mutable bool is_for_vips_ = false;
  mutable std::shared_ptr<Rgb> last_;  // A thumbnail is cut from the model's own input.
};

}  // namespace fovea
