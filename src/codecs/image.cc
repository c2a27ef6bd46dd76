#include "fovea/image.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "codecs/background.h"
#include "codecs/colour.h"
#include "codecs/decoder.h"
#include "codecs/save.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

using vips::VImage;

template <typename T>
Map grey_of(const Raster<T, 3>& picture, const std::string& name) {
  Map grey(picture.size);
  double tint = 0;
  for (std::size_t i = 0; i < grey.values.size(); ++i) {
    const auto pixel = std::span(picture.values).subspan(3 * i, 3);
    grey.values[i] = static_cast<float>(std::accumulate(pixel.begin(), pixel.end(), 0.0) / 3);
    tint += std::ranges::max(pixel) - std::ranges::min(pixel);
  }
  // Lossy formats leave a grey picture slightly tinted.
  const double tolerated = 0.02 * std::abs(std::ranges::max(grey.values));
  if (tint > tolerated * static_cast<double>(grey.values.size())) {
    fail(ErrorCode::unsupported_format, name,
         ": is in colour, so its levels are not known. Save the map in grey, or as .npy.");
  }
  return grey;
}

Map levels_of(VImage image, const std::string& name) {
  const int colours = image.bands() >= 3 ? 3 : 1;
  if (image.bands() > colours) {
    image = in_memory(image);
    const auto [least, most] =
        std::ranges::minmax(pull<Map>(image[colours].cast(VIPS_FORMAT_FLOAT)).values);
    if (least != most) {
      fail(ErrorCode::unsupported_format, name,
           ": has transparency, so its levels may be in its alpha channel. Save the map in plain "
           "grey, or as .npy.");
    }
  }
  image = image.extract_band(0, VImage::option()->set("n", colours)).cast(VIPS_FORMAT_FLOAT);
  return colours == 3 ? grey_of(pull<Raster<float, 3>>(image), name) : pull<Map>(image);
}

int times_larger(Size size, Size wanted) {
  return std::max(1, std::min(size.width / wanted.width, size.height / wanted.height));
}

}  // namespace

struct Image::Impl {
  // The picture is in one of these three.
  std::optional<Decoder> decoder;
  Rgb pixels;
  Rgba transparent_pixels;

  std::string name = "the picture";
  Size stored_size;
  Orientation orientation;
  // Of a transparent picture, or 0. It is chosen at the first decoding, so that all later ones
  // agree.
  mutable std::atomic<std::uint8_t> background = 0;

  static std::shared_ptr<Impl> decoding(const std::filesystem::path& file, std::string bytes,
                                        std::string name, const ImageOptions& options) {
    auto impl = std::make_shared<Impl>();
    const Decoder& decoder = impl->decoder.emplace(file, std::move(bytes), name, options);
    impl->name = std::move(name);
    impl->stored_size = decoder.size();
    impl->orientation = decoder.orientation();
    return impl;
  }

  template <int Channels>
  static std::shared_ptr<Impl> sized_for(const Raster<std::uint8_t, Channels>& raster) {
    const Size size = raster.size;
    if (size.width < 1 || size.height < 1 || raster.values.size() != Channels * size.area()) {
      fail(ErrorCode::invalid_argument, raster.values.size(), " values do not make a ", size,
           " picture. Give ", Channels, " for each of at least one pixel.");
    }
    auto impl = std::make_shared<Impl>();
    impl->stored_size = size;
    return impl;
  }

  void read_colours(int spare, const Decoder::Reader& read) const {
    if (decoder) {
      decoder->read_colours(spare, read);
    } else {
      read(pixels.values.empty() ? view_of(transparent_pixels) : view_of(pixels));
    }
  }

  // In sRGB, over its background, and not much larger than `wanted`.
  [[nodiscard]] Rgb read_rgb(Size wanted) const {
    Rgb rgb;
    read_colours(times_larger(stored_size, wanted), [&](VImage image) {
      // Averaging blocks as the rows stream by keeps a huge picture out of memory.
      const int block = times_larger({image.width(), image.height()}, wanted) / 2;
      const auto shrunk = [block](const VImage& in) {
        return block > 1 ? in.shrink(block, block) : in;
      };
      image = to_srgb(image);
      if (image.bands() == 3 || background != 0) {
        rgb = pull<Rgb>(shrunk(flatten(image, background)));
        return;
      }
      const auto over_white =
          pull<Rgba>(shrunk(flatten(image, kWhiteBackground).bandjoin(image[3])));
      std::uint8_t unchosen = 0;
      background.compare_exchange_strong(unchosen, choose_background(over_white));
      rgb = composite(over_white, background);
    });
    return rgb;
  }
};

Image::Image(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Image Image::open(const std::filesystem::path& file, const ImageOptions& options) {
  if (file.empty()) fail(ErrorCode::not_found, "the path is empty. Give a picture's.");
  return Image(Impl::decoding(file, {}, file.string(), options));
}

Image Image::from_bytes(std::string bytes, std::string name, const ImageOptions& options) {
  return Image(Impl::decoding({}, std::move(bytes), std::move(name), options));
}

Image Image::from_pixels(Rgb pixels) {
  auto impl = Impl::sized_for(pixels);
  impl->pixels = std::move(pixels);
  return Image(std::move(impl));
}

Image Image::from_rgba(Rgba pixels) {
  auto impl = Impl::sized_for(pixels);
  impl->transparent_pixels = std::move(pixels);
  return Image(std::move(impl));
}

Size Image::size() const { return impl_->orientation.turned(impl_->stored_size); }

bool Image::is_turned() const { return impl_->orientation.exif() != 1; }

Size Image::stored_size() const { return impl_->stored_size; }

bool Image::has_more_frames() const { return impl_->decoder && impl_->decoder->has_more_frames(); }

FileFormat Image::format() const {
  return impl_->decoder ? impl_->decoder->format().written_as : FileFormat::png;
}

std::uint64_t Image::memory_for(Size size) const {
  const std::optional<Decoder>& decoder = impl_->decoder;
  const Size stored = impl_->stored_size;
  const Size wanted =
      impl_->orientation.turned({std::max(1, size.width), std::max(1, size.height)});
  const int spare = times_larger(stored, wanted);
  const std::uint64_t block = std::clamp(spare / 2, 1, 8);
  const bool is_one_step =
      wanted == stored && !is_turned() && !(decoder && decoder->has_jpeg_profile());
  return (decoder ? decoder->memory_for(spare) : 0) +
         3 * (wanted.area() + (is_one_step ? 0 : stored.area() / block / block));
}

Rgb Image::rgb() const { return rgb(size()); }

Rgb Image::rgb(Size size) const {
  if (size.width < 1 || size.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", size, ". Give a positive size.");
  }
  if (!impl_->pixels.values.empty()) {
    return size == impl_->stored_size ? impl_->pixels : resize(impl_->pixels, size);
  }
  const Size wanted = impl_->orientation.turned(size);
  std::shared_ptr<Rgb> pixels;
  if (impl_->decoder)
    pixels = impl_->decoder->read_srgb_jpeg(times_larger(impl_->stored_size, wanted));
  if (!pixels) pixels = std::make_shared<Rgb>(impl_->read_rgb(wanted));
  if (pixels->size != wanted) pixels = std::make_shared<Rgb>(resize(*pixels, wanted));
  if (pixels.use_count() > 1) return impl_->orientation.upright(*pixels);  // It is being kept.
  return impl_->orientation.upright(std::move(*pixels));
}

std::string Image::encode_part(Box box, Size size, FileFormat format) const {
  if (!box.is_part_of(this->size()) || std::min(size.width, size.height) < 1) {
    fail(ErrorCode::invalid_argument, impl_->name, ": the part to cut out is empty or outside it.");
  }
  const Size stored = impl_->stored_size;
  box = impl_->orientation.stored_box(box, stored);
  size = impl_->orientation.turned(size);
  const FileTraits traits = impl_->decoder ? impl_->decoder->traits() : FileTraits();
  VImage part;
  impl_->read_colours(times_larger(box.size(), size), [&](VImage image) {
    const auto reduced = [](int start, int length, int from, int to) {
      const double scale = static_cast<double>(to) / from;
      const int count = std::clamp(static_cast<int>(std::lround(scale * length)), 1, to);
      return std::pair(std::min(static_cast<int>(std::lround(scale * start)), to - count), count);
    };
    const auto [left, width] = reduced(box.x, box.width, stored.width, image.width());
    const auto [top, height] = reduced(box.y, box.height, stored.height, image.height());
    image = image.extract_area(left, top, width, height);
    const bool is_linear = image.interpretation() == VIPS_INTERPRETATION_scRGB;
    if (image.interpretation() == VIPS_INTERPRETATION_CMYK ||
        (is_linear && format != FileFormat::tiff))
      image = to_srgb(image);
    image = stretched(image, size);
    // The encoders would lose the tags that such a profile stands for.
    part = in_memory(traits.profile.empty() ? image : to_srgb(image));
  });
  if (format == FileFormat::jpeg && part.has_alpha()) {
    if (impl_->background == 0) std::ignore = impl_->read_rgb({256, 256});
    part = flatten(part, impl_->background);
  }
  part = part.copy();
  part.set(VIPS_META_ORIENTATION, impl_->orientation.exif());
  return save(part.autorot(), format, traits.is_lossless_webp);
}

Map Image::levels() const {
  if (!impl_->decoder) return grey_of(rgb(), impl_->name);
  Map map;
  impl_->decoder->read_samples([&](const VImage& image) { map = levels_of(image, impl_->name); });
  return impl_->orientation.upright(std::move(map));
}

}  // namespace fovea
