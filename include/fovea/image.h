// Pictures from files, bytes or pixels, and the encoders for results.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "fovea/file_format.h"
#include "fovea/npy.h"
#include "fovea/pixel_view.h"
#include "fovea/raster.h"

namespace FOVEA_API fovea {

struct ImageOptions {
  // A picture whose header promises more than this is refused before it is decoded.
  double max_megapixels = 500;
};

// A box of a picture, at another size.
struct Part {
  Box box;
  Size size;
  bool is_padded = false;  // Whether the box keeps its shape within `size`. Else it is stretched.
};

// A picture as a viewer shows it: upright, in sRGB, and its first frame or page. Transparent parts
// are over white, or over dark grey if white would hide it. Making one reads only the header.
// Copies are cheap, and several threads may use one at once.
class Image {
 public:
  // JPEG, PNG, WebP, TIFF, AVIF, HEIC, GIF or BMP, recognised by content. These throw Error.
  static Image open(const std::filesystem::path& file, const ImageOptions& options = {});
  // `name` is what errors call it.
  static Image from_bytes(std::string bytes, const std::string& name,
                          const ImageOptions& options = {});
  static Image from_pixels(Rgb pixels);
  static Image from_rgba(Rgba pixels);
  // RGB and BGR are not copied, so they must outlive the Image and its copies.
  static Image from_view(const PixelView& view);

  [[nodiscard]] Size size() const;
  // Whether the file's EXIF orientation turns or flips its stored pixels.
  [[nodiscard]] bool is_turned() const;
  [[nodiscard]] Size stored_size() const;  // Before that.
  // To write it in: WebP for an animation, PNG for a still GIF, a BMP or pixels, and JPEG for HEIC
  // if this build cannot write it.
  [[nodiscard]] FileFormat format() const;
  [[nodiscard]] bool has_more_frames() const;  // Or pages, than the one that is read.
  [[nodiscard]] int frames() const;            // Of an animated GIF or WebP. Otherwise 1.

  // About the most memory that rgb(size) takes, in bytes, with its result.
  [[nodiscard]] std::uint64_t memory_for(Size size) const;

  // These decode the picture, and throw Error if it is cut off or damaged.
  [[nodiscard]] Rgb rgb() const;
  // Stretched to `size`. A large JPEG or WebP is decoded at reduced size.
  [[nodiscard]] Rgb rgb(Size size) const;
  [[nodiscard]] Rgb rgb_part(const Part& part, const SaveOptions& options = {}) const;
  // Up to `most` of the frames, evenly spaced, and stretched to `size`.
  [[nodiscard]] std::vector<Rgb> sample_frames(Size size, int most) const;
  // Grey levels as they are stored, with all their bits and no colour management: for maps.
  // Throws Error for a picture in colour, whose brightness need not rise with what it shows, and
  // for one with transparency.
  [[nodiscard]] Map levels() const;
  // A file of a part. It is upright, and keeps the picture's colour profile, transparency, frames,
  // creator and copyright as far as the format can, but no other metadata.
  [[nodiscard]] std::string encode_part(const Part& part, FileFormat format,
                                        const SaveOptions& options = {}) const;
  // A JPEG of the picture, tinted by a heat map of its size. It is quicker than by
  // Prediction::overlay().
  [[nodiscard]] std::string encode_overlay(const Grey& heat) const;

 private:
  struct [[gnu::visibility("hidden")]] Impl;
  explicit Image(std::shared_ptr<const Impl> impl);
  std::shared_ptr<const Impl> impl_;
};

// The bytes of a file, with no metadata.
std::string encode_png(const Grey& picture);
// Throws Error for a side over 65,500 pixels. `quality` is from 1 to 100.
std::string encode_jpeg(const Rgb& picture, int quality = 88);

}  // namespace FOVEA_API fovea
