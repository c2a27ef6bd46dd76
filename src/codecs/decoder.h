// Reads a picture's header and pixels, by libjpeg, libvips or the BMP reader.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "codecs/format.h"
#include "codecs/jpeg.h"
#include "codecs/orientation.h"
#include "codecs/samples.h"
#include "codecs/traits.h"
#include "codecs/vips.h"
#include "fovea/error.h"
#include "fovea/image.h"

namespace fovea {

// A picture's file, on disk or in memory. Every call throws Error, which names it, if it is damaged
// or of a kind that cannot be read. Several threads may use one at once.
//
// `reduction` is how many times smaller than stored the picture may come.
class Decoder {
 public:
  // It must have read all that it wants of the image by the time it returns. It may be called
  // again.
  using Reader = std::function<void(vips::VImage)>;

  // Reads the header of `file`, or of `bytes` if there is no file.
  Decoder(std::filesystem::path file, std::string bytes, std::string name,
          const ImageOptions& options);

  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] const FileTraits& traits() const { return traits_; }
  [[nodiscard]] Size size() const { return size_; }  // As stored.
  [[nodiscard]] Orientation orientation() const { return orientation_; }
  [[nodiscard]] bool has_more_frames() const { return has_more_frames_; }
  [[nodiscard]] bool has_jpeg_profile() const { return !jpeg_.profile.empty(); }
  [[nodiscard]] std::uint64_t memory_for(int reduction) const;  // In bytes, less the result.

  void read_samples(const Reader& read) const;                 // With the values that are stored.
  void read_colours(int reduction, const Reader& read) const;  // As standardise() gives them.
  // For a JPEG that is sRGB as stored, and small enough to hold. Otherwise null.
  [[nodiscard]] std::shared_ptr<Rgb> read_srgb_jpeg(int reduction) const;

 private:
  // A file is mapped, so only what is looked at is read.
  struct Mapping {
    vips::VSource source;
    std::string_view bytes;
  };

  [[nodiscard]] bool is_jpeg() const { return format_->name == "JPEG"; }
  [[nodiscard]] vips::VSource source() const;
  [[nodiscard]] Mapping map() const;
  void with_bytes(const std::function<void(std::string_view)>& use) const;
  void read_header(const ImageOptions& options);
  void read_jpeg_header();
  void read_vips_header();
  void require_within_limits(const ImageOptions& options) const;

  void decode(int reduction, const Reader& read) const;
  void decode_bmp(const Reader& read) const;
  void decode_with_vips(int reduction, const Reader& read) const;
  [[nodiscard]] vips::VImage load(VipsFailOn fail_on, int reduction) const;
  void require_whole_tiff() const;
  [[nodiscard]] SampleRange range() const;

  [[nodiscard]] Size jpeg_size(int reduction) const;
  [[nodiscard]] bool is_held_whole(int reduction) const;
  void read_jpeg(int reduction, int channels,
                 const std::function<void(JpegReader&)>& read_rows) const;
  void stream_jpeg(int reduction, const Reader& read) const;
  [[nodiscard]] std::shared_ptr<Rgb> read_whole_jpeg(int reduction) const;

  [[noreturn]] void refuse(ErrorCode code, std::string_view cause) const;
  [[noreturn]] void refuse_as_undecodable(std::string_view cause) const;

  std::filesystem::path file_;
  std::string bytes_;
  std::string name_;
  const Format* format_ = nullptr;
  FileTraits traits_;
  Size size_;
  Orientation orientation_;
  bool has_more_frames_ = false;
  bool is_interlaced_ = false;
  bool needs_range_ = false;
  std::uint64_t pixel_bytes_ = 0;
  std::uint64_t file_bytes_ = 0;
  std::size_t exif_bytes_ = 0;
  JpegHeader jpeg_;

  mutable std::mutex mutex_;
  mutable std::optional<SampleRange> range_;
  mutable std::shared_ptr<Rgb> last_jpeg_;  // A thumbnail is cut from the model's own input.
};

}  // namespace fovea
