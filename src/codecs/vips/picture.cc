// The module's entry: pictures as libvips pipelines.

#include <libheif/heif.h>

#include <atomic>
#include <bit>
#include <cmath>
#include <mutex>
#include <tuple>

#include "codecs/background.h"
#include "codecs/vips/colour.h"
#include "codecs/vips/decoder.h"
#include "codecs/vips/levels.h"
#include "codecs/vips/padding.h"
#include "codecs/vips/save.h"
#include "codecs/vips_codecs.h"

namespace fovea {
namespace {

using vips::VImage;

class Picture : public VipsPicture {
 public:
  explicit Picture(const PictureFile& file) : decoder_(std::in_place, file) {}
  explicit Picture(VImage pixels) : pixels_(std::move(pixels)) {}

  [[nodiscard]] PictureHeader header() const override {
    return decoder_ ? decoder_->header() : PictureHeader{{pixels_.width(), pixels_.height()}};
  }

  [[nodiscard]] Rgb read_rgb(Size wanted) const override {
    Rgb rgb;
    read_colours(reduction_factor(header().size, wanted), [&](VImage image) {
      // Averaging blocks as the rows stream by keeps a huge picture out of memory.
      const int block = reduction_factor({image.width(), image.height()}, wanted) / 2;
      const auto shrink = [block](const VImage& in) {
        return block > 1 ? in.shrink(block, block) : in;
      };
      image = to_srgb(image);
      if (image.bands() == 3 || background_ != 0) {
        rgb = pull<Rgb>(shrink(flatten(image, background_)));
        return;
      }
      const auto over_white =
          pull<Rgba>(shrink(flatten(image, kWhiteBackground).bandjoin(image[3])));
      std::uint8_t unchosen = 0;
      background_.compare_exchange_strong(unchosen, choose_background(over_white));
      rgb = composite(over_white, background_);
    });
    return rgb;
  }

  [[nodiscard]] Map read_levels() const override {
    Map map;
    if (!decoder_) return map;
    decoder_->read_samples(
        [&](const VImage& image) { map = to_levels(image, decoder_->file().name()); });
    return map;
  }

  [[nodiscard]] std::vector<Rgb> sample_frames(Size size, int most) const override {
    std::vector<Rgb> sample;
    if (!decoder_) return sample;
    const int step = (header().frames + most - 1) / most;
    const std::uint8_t ground = background();
    decoder_->read_frames([&](int index, const VImage& frame) {
      if (index % step == 0)
        sample.push_back(
            pull<Rgb>(resize_premultiplied(copy_to_memory(flatten(to_srgb(frame), ground)), size)));
    });
    return sample;
  }

  [[nodiscard]] Rgb read_part(const Part& part, Orientation orientation,
                              const SaveOptions& options) const override {
    const VImage image =
        to_srgb(cut_still(part, orientation, {FileFormat::png, options, {}, false}));
    return pull<Rgb>(image.has_alpha() ? flatten(image, background()) : image);
  }

  [[nodiscard]] std::string encode_part(const Part& part, Orientation orientation,
                                        const FileRequest& request) const override {
    if (!decoder_ || request.format != FileFormat::webp) {
      const VImage image = cut_still(part, orientation, request);
      const bool flattens = request.format == FileFormat::jpeg && image.has_alpha();
      return save(flattens ? flatten(image, background()) : image, request);
    }
    const bool is_animated = header().frames > 1;
    const bool is_whole_gif =
        is_animated && decoder_->file().format().name == "GIF" && !request.is_scaled;
    FileRequest own = request;
    own.options.lossless |=
        own.options.quality == 0 && (decoder_->traits().is_lossless_webp || is_whole_gif);
    if (!is_animated) return save(cut_still(part, orientation, own), own);

    std::vector<VImage> frames;
    decoder_->read_frames([&](int /*index*/, const VImage& frame) {
      frames.push_back(cut(frame, part, orientation, own));
    });
    VImage all = VImage::arrayjoin(frames, VImage::option()->set("across", 1)).copy();
    all.set(VIPS_META_PAGE_HEIGHT, frames.front().height());
    return save(all, own);
  }

 private:
  [[nodiscard]] std::uint8_t background() const {
    if (background_ == 0) std::ignore = read_rgb({256, 256});
    return background_;
  }

  // `image` is the whole picture, perhaps reduced. All of it that is needed is read by the end.
  [[nodiscard]] VImage cut(VImage image, const Part& part, Orientation orientation,
                           const FileRequest& request) const {
    const Box own = reduce_box(part.box, header().size, {image.width(), image.height()});
    image = image.extract_area(own.x, own.y, own.width, own.height);
    const bool is_linear = image.interpretation() == VIPS_INTERPRETATION_scRGB;
    if (part.is_padded || image.interpretation() == VIPS_INTERPRETATION_CMYK ||
        (is_linear && request.format != FileFormat::tiff))
      image = to_srgb(image);
    image = part.is_padded ? pad(copy_to_memory(image), part.size, request.options.background)
                           : resize_premultiplied(image, part.size);
    // The encoders would lose the tags that such a profile stands for.
    if (decoder_ && !decoder_->traits().profile.empty()) image = to_srgb(image);
    image = copy_to_memory(image).copy();
    image.set(VIPS_META_ORIENTATION, orientation.exif());
    image.remove(VIPS_META_PAGE_HEIGHT);
    return image.autorot();
  }

  [[nodiscard]] VImage cut_still(const Part& part, Orientation orientation,
                                 const FileRequest& request) const {
    VImage result;
    read_colours(reduction_factor(part.box.size(), part.size),
                 [&](const VImage& image) { result = cut(image, part, orientation, request); });
    return result;
  }

  // A reduced picture is kept, so that its thumbnail needs no second decoding. Reductions are
  // powers of two, so the model's and the thumbnail's are mostly the same.
  void read_colours(int reduction, const Decoder::Reader& read) const {
    if (!decoder_) {
      read(pixels_);
      return;
    }
    auto step = static_cast<int>(std::bit_floor(static_cast<unsigned>(reduction)));
    if (step == 2 && !decoder_->reduces()) step = 1;
    std::unique_lock lock(mutex_);
    VImage small = step == kept_step_ ? kept_ : VImage();
    lock.unlock();
    if (!small.is_null()) {
      read(small);
      return;
    }
    decoder_->read_colours(step, [&](VImage image) {
      const std::int64_t left = std::int64_t{step} * image.width() / header().size.width;
      if (const double block = static_cast<double>(left) / 2; block >= 2 && !image.has_alpha())
        image = image.shrink(std::floor(block), std::floor(block));
      if (VIPS_IMAGE_SIZEOF_IMAGE(image.get_image()) <= kMostKeptBytes)
        small = image = copy_to_memory(image);
      read(image);
    });
    if (small.is_null()) return;
    lock.lock();
    kept_ = small;
    kept_step_ = step;
  }

  std::optional<Decoder> decoder_;
  VImage pixels_;             // If there is none.
  mutable std::mutex mutex_;  // For these two.
  mutable VImage kept_;
  mutable int kept_step_ = 0;
  // Of a transparent picture, or 0. It is chosen at the first decoding, so that all later ones
  // agree.
  mutable std::atomic<std::uint8_t> background_ = 0;
};

class Codecs : public VipsCodecs {
 public:
  Codecs() { start_vips(); }

  [[nodiscard]] std::unique_ptr<VipsPicture> open(const PictureFile& file) const override {
    return std::make_unique<Picture>(file);
  }
  [[nodiscard]] std::unique_ptr<VipsPicture> wrap(const Rgba& pixels) const override {
    return std::make_unique<Picture>(to_vips(pixels));
  }
  [[nodiscard]] std::unique_ptr<VipsPicture> wrap(const Rgb& pixels) const override {
    return std::make_unique<Picture>(to_vips(pixels));
  }

  [[nodiscard]] std::string encode(const Rgb& pixels, std::string_view profile,
                                   const FileRequest& request) const override {
    return save(attach_profile(to_vips(pixels), profile), request);
  }
  [[nodiscard]] Map to_levels(const Rgb& pixels) const override {
    return fovea::to_levels(to_vips(pixels), "the picture");
  }
  [[nodiscard]] bool can_write(FileFormat format) const override { return has_encoder(format); }

  [[nodiscard]] std::string_view heif_media_type(std::string_view head) const override {
    return heif_get_file_mime_type(reinterpret_cast<const std::uint8_t*>(head.data()),
                                   static_cast<int>(head.size()));
  }

  [[nodiscard]] Grey render_text(const std::string& text, const std::string& font, int width,
                                 bool centred) const override {
    return pull<Grey>(VImage::text(
        text.c_str(), VImage::option()
                          ->set("font", font.c_str())
                          ->set("width", width)
                          ->set("spacing", 4)
                          ->set("align", centred ? VIPS_ALIGN_CENTRE : VIPS_ALIGN_LOW)));
  }
};

}  // namespace
}  // namespace fovea

FOVEA_MODULE(fovea::VipsCodecs, fovea::Codecs)
