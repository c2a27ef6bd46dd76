// Reads a picture's header and pixels into libvips: by its loaders, libjpeg, libheif or the BMP
// reader.
#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string_view>

#include "codecs/jpeg.h"
#include "codecs/picture_file.h"
#include "codecs/traits.h"
#include "codecs/vips/samples.h"
#include "codecs/vips/vips.h"

namespace fovea {

struct Loader {
  const char* operation = nullptr;  // libvips', if fovea uses one.
  FileTraits (*inspect)(std::string_view file) = nullptr;
};

// Every call throws Error, which names the file, if it is damaged or of a kind that cannot be read.
// Several threads may use one at once.
//
// `reduction` is how many times smaller than stored the picture may come.
class Decoder {
 public:
  // It must have read all that it wants of the image by the time it returns. It may be called
  // again.
  using Reader = std::function<void(vips::VImage)>;

  explicit Decoder(const PictureFile& file);  // Reads the header. `file` outlives this.

  [[nodiscard]] const PictureFile& file() const { return file_; }
  [[nodiscard]] const PictureHeader& header() const { return header_; }
  [[nodiscard]] bool reduces() const { return is("JPEG") || is("WebP"); }  // As it decodes.
  [[nodiscard]] const FileTraits& traits() const { return traits_; }

  void read_samples(const Reader& read) const {
    decode(1, read);
  }  // With the values that are stored.
  void read_colours(int reduction, const Reader& read) const;  // As standardise() gives them.
  // Each frame of an animation in turn, which need not be read.
  void read_frames(const std::function<void(int index, vips::VImage)>& read) const;

 private:
  [[nodiscard]] bool is(std::string_view format) const { return file_.format().name == format; }
  [[nodiscard]] bool is_heif() const { return is("AVIF") || is("HEIC"); }
  [[nodiscard]] vips::VSource source() const;
  void read_vips_header();

  void decode(int reduction, const Reader& read) const;
  void decode_bmp(const Reader& read) const;
  void decode_with_vips(int reduction, const Reader& read) const;
  void stream_jpeg(int reduction, const Reader& read) const;
  [[nodiscard]] vips::VImage load(VipsFailOn fail_on, int reduction, int frames = 1) const;
  void require_whole_tiff() const;
  [[nodiscard]] SampleRange range() const;
  [[noreturn]] void refuse_as_undecodable(std::string_view cause) const;

  const PictureFile& file_;
  const Loader& loader_;
  PictureHeader header_;
  FileTraits traits_;
  bool needs_range_ = false;
  std::size_t exif_bytes_ = 0;
  JpegHeader jpeg_;

  mutable std::mutex mutex_;
  mutable std::optional<SampleRange> range_;
};

}  // namespace fovea
