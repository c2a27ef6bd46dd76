// The interface of the module in codecs/vips.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/module.h"
#include "codecs/credit.h"
#include "codecs/picture_file.h"
#include "fovea/image.h"

namespace fovea {

struct FileRequest {
  FileFormat format;
  SaveOptions options;
  Credit credit;
  bool is_scaled;

  // A thumbnail is for delivery, and has libvips' defaults. Other crops are often edited again.
  [[nodiscard]] int quality() const {
    if (options.quality > 0) return options.quality;
    if (format == FileFormat::avif || format == FileFormat::heic) return is_scaled ? 50 : 70;
    return is_scaled ? 75 : 88;
  }
};

// Sizes and boxes are of the stored pixels. Several threads may use one at once.
class VipsPicture {
 public:
  virtual ~VipsPicture() = default;

  [[nodiscard]] virtual PictureHeader header() const = 0;
  // In sRGB, over its background, and not much larger than `wanted`.
  [[nodiscard]] virtual Rgb read_rgb(Size wanted) const = 0;
  [[nodiscard]] virtual Map read_levels() const = 0;  // Of a file.
  [[nodiscard]] virtual std::vector<Rgb> sample_frames(Size size, int most) const = 0;
  // These two give it upright.
  [[nodiscard]] virtual Rgb read_part(const Part& part, Orientation orientation,
                                      const SaveOptions& options) const = 0;
  [[nodiscard]] virtual std::string encode_part(const Part& part, Orientation orientation,
                                                const FileRequest& request) const = 0;
};

class VipsCodecs {
 public:
  static constexpr const char* kModule = "vips";
  virtual ~VipsCodecs() = default;

  // The argument outlives the result.
  [[nodiscard]] virtual std::unique_ptr<VipsPicture> open(const PictureFile& file) const = 0;
  [[nodiscard]] virtual std::unique_ptr<VipsPicture> wrap(const Rgba& pixels) const = 0;
  [[nodiscard]] virtual std::unique_ptr<VipsPicture> wrap(const Rgb& pixels) const = 0;

  [[nodiscard]] virtual std::string encode(const Rgb& pixels, std::string_view profile,
                                           const FileRequest& request) const = 0;
  [[nodiscard]] virtual Map to_levels(const Rgb& pixels) const = 0;
  [[nodiscard]] virtual bool can_write(FileFormat format) const = 0;
  [[nodiscard]] virtual std::string_view heif_media_type(std::string_view head) const = 0;

  // How much ink covers each pixel of `text`, which is Pango markup, wrapped at `width`. `font` is
  // as in "Sans Bold 12", with its size in pixels.
  [[nodiscard]] virtual Grey render_text(const std::string& text, const std::string& font,
                                         int width, bool centred) const = 0;
};

inline const VipsCodecs& vips_codecs() { return module<VipsCodecs>(); }

}  // namespace fovea
