#include "fovea/image.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/fail.h"
#include "codecs/background.h"
#include "codecs/colour.h"
#include "codecs/image_impl.h"
#include "imgproc/resample.h"
#include "imgproc/views.h"

namespace fovea {
namespace {

using vips::VImage;

template <int Channels>
Size checked_size(const Raster<std::uint8_t, Channels>& raster) {
  const Size size = raster.size;
  if (size.width < 1 || size.height < 1 || raster.values.size() != Channels * size.area()) {
    fail(ErrorCode::invalid_argument, raster.values.size(), " values do not make a ", size,
         " picture. Give ", Channels, " for each of at least one pixel.");
  }
  return size;
}

}  // namespace

Image::Impl::Impl(const std::filesystem::path& file, std::string bytes, const std::string& own_name,
                  const ImageOptions& options)
    : name(own_name) {
  const Decoder& opened = decoder.emplace(file, std::move(bytes), own_name, options);
  stored_size = opened.size();
  orientation = opened.orientation();
}

void Image::Impl::read_colours(int reduction, const Decoder::Reader& read) const {
  if (decoder) {
    decoder->read_colours(reduction, read);
  } else if (!opaque) {
    read(to_vips(transparent));
  } else if (owned.values.empty()) {
    read(to_vips(to_rgb(*opaque)));
  } else {
    read(to_vips(owned));
  }
}

Rgb Image::Impl::read_rgb(Size wanted) const {
  Rgb rgb;
  read_colours(reduction_factor(stored_size, wanted), [&](VImage image) {
    // Averaging blocks as the rows stream by keeps a huge picture out of memory.
    const int block = reduction_factor({image.width(), image.height()}, wanted) / 2;
    const auto shrink = [block](const VImage& in) {
      return block > 1 ? in.shrink(block, block) : in;
    };
    image = to_srgb(image);
    if (image.bands() == 3 || background != 0) {
      rgb = pull<Rgb>(shrink(flatten(image, background)));
      return;
    }
    const auto over_white = pull<Rgba>(shrink(flatten(image, kWhiteBackground).bandjoin(image[3])));
    std::uint8_t unchosen = 0;
    background.compare_exchange_strong(unchosen, choose_background(over_white));
    rgb = composite(over_white, background);
  });
  return rgb;
}

Image::Image(std::shared_ptr<const Impl> impl) : impl_(std::move(impl)) {}

Image Image::open(const std::filesystem::path& file, const ImageOptions& options) {
  if (file.empty()) fail(ErrorCode::not_found, "the path is empty. Give a picture's.");
  return Image(std::make_shared<Impl>(file, "", file.string(), options));
}

Image Image::from_bytes(std::string bytes, const std::string& name, const ImageOptions& options) {
  return Image(std::make_shared<Impl>("", std::move(bytes), name, options));
}

Image Image::from_pixels(Rgb pixels) {
  auto impl = std::make_shared<Impl>(checked_size(pixels));
  impl->owned = std::move(pixels);
  impl->opaque = as_view(impl->owned);
  return Image(std::move(impl));
}

Image Image::from_rgba(Rgba pixels) {
  auto impl = std::make_shared<Impl>(checked_size(pixels));
  impl->transparent = std::move(pixels);
  return Image(std::move(impl));
}

Image Image::from_view(const PixelView& view) {
  const bool rows_overlap =
      view.stride != 0 && std::abs(view.stride) < std::ptrdiff_t{view.channels()} * view.size.width;
  if (view.pixels == nullptr || view.size.width < 1 || view.size.height < 1 || rows_overlap) {
    fail(ErrorCode::invalid_argument, "a view of ", view.size, " with a stride of ", view.stride,
         " is no picture. Give its pixels, and the stride in bytes.");
  }
  if (view.channels() == 1) return from_pixels(to_rgb(view));
  if (view.channels() == 4) return from_rgba(to_rgba(view));
  auto impl = std::make_shared<Impl>(view.size);
  impl->opaque = view;
  return Image(std::move(impl));
}

Size Image::size() const { return impl_->orientation.rotate_size(impl_->stored_size); }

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
      impl_->orientation.rotate_size({std::max(1, size.width), std::max(1, size.height)});
  const int reduction = reduction_factor(stored, wanted);
  const std::uint64_t block = std::clamp(reduction / 2, 1, 8);
  const bool is_one_step =
      wanted == stored && !is_turned() && !(decoder && decoder->has_jpeg_profile());
  return (decoder ? decoder->memory_for(reduction) : 0) +
         3 * (wanted.area() + (is_one_step ? 0 : stored.area() / block / block));
}

Rgb Image::rgb() const { return rgb(size()); }

Rgb Image::rgb(Size size) const {
  if (size.width < 1 || size.height < 1) {
    fail(ErrorCode::invalid_argument, "a picture cannot be ", size, ". Give a positive size.");
  }
  if (const std::optional<PixelView>& view = impl_->opaque)
    return size == view->size ? to_rgb(*view) : resize(*view, size);
  const Size wanted = impl_->orientation.rotate_size(size);
  std::shared_ptr<Rgb> pixels;
  if (impl_->decoder)
    pixels = impl_->decoder->read_srgb_jpeg(reduction_factor(impl_->stored_size, wanted));
  if (!pixels) pixels = std::make_shared<Rgb>(impl_->read_rgb(wanted));
  if (pixels->size != wanted) pixels = std::make_shared<Rgb>(resize(*pixels, wanted));
  if (pixels.use_count() > 1) return impl_->orientation.apply(*pixels);  // It is being kept.
  return impl_->orientation.apply(std::move(*pixels));
}

}  // namespace fovea
