#include "codecs/direct_decoder.h"

#include <bit>
#include <utility>

#include "imgproc/views.h"

namespace fovea {

std::unique_ptr<DirectDecoder> DirectDecoder::open(const PictureFile& file) {
  if (file.format().name == "JPEG")
    return std::make_unique<DirectDecoder>(file, read_jpeg_header(file));
  if (file.format().name != "PNG") return nullptr;
  std::optional<PlainPng> png = PlainPng::open(file.read().view());
  return png ? std::make_unique<DirectDecoder>(file, std::move(*png)) : nullptr;
}

DirectDecoder::DirectDecoder(const PictureFile& file, JpegHeader jpeg)
    : file_(file), header_(jpeg.as_picture()), jpeg_(std::move(jpeg)) {}

DirectDecoder::DirectDecoder(const PictureFile& file, PlainPng png)
    : file_(file), header_(png.header), png_(std::move(png)) {}

Size DirectDecoder::reduced_size(int reduction) const {
  return png_ ? header_.size : jpeg_.reduced_size(worthwhile(reduction));
}

// Halving saves little, and an overlay would then need a second decoding.
int DirectDecoder::worthwhile(int reduction) const {
  return reduction < 4 && header_.size.area() <= kMostKept ? 1 : reduction;
}

bool DirectDecoder::can_hold(int reduction) const {
  constexpr std::size_t kMostHeld = 32'000'000;
  const bool is_rgb = png_ || (jpeg_.has_planes && (jpeg_.channels == 3 || jpeg_.profile.empty()));
  return is_rgb && reduced_size(reduction).area() <= kMostHeld;
}

std::shared_ptr<const YCbCr> DirectDecoder::read_planes(int reduction) const {
  if (png_ || !can_hold(reduction)) return nullptr;
  const Size size = reduced_size(reduction);
  const std::scoped_lock lock(mutex_);
  if (planes_ && planes_size_ == size) return planes_;
  auto planes =
      std::make_shared<const YCbCr>(read_jpeg_planes(file_, jpeg_, worthwhile(reduction)));
  if (size.area() <= kMostKept) {
    planes_ = planes;
    planes_size_ = size;
  }
  return planes;
}

// A large one is reduced by a power of two, to twice what is wanted or more, and can then be kept.
std::shared_ptr<Rgb> DirectDecoder::read_png(int reduction) const {
  Size size = header_.size;
  if (size.area() > kMostKept && reduction >= 4) {
    const auto step =
        std::max(2, static_cast<int>(std::bit_floor(static_cast<unsigned>(reduction / 2))));
    size = {size.width / step, size.height / step};
  }
  const std::scoped_lock lock(mutex_);
  if (!png_ || is_for_vips_) return nullptr;
  if (png_pixels_ && png_pixels_->size == size) return png_pixels_;
  std::optional<Rgb> decoded = png_->decode(file_.read().view());
  is_for_vips_ = !decoded;
  if (!decoded) return nullptr;
  auto pixels =
      std::make_shared<Rgb>(size == decoded->size ? std::move(*decoded) : resize(*decoded, size));
  if (size.area() <= kMostKept) png_pixels_ = pixels;
  return pixels;
}

std::optional<Rgb> DirectDecoder::read(Box box, Size size, Interpolation interpolation) const {
  const int reduction = reduction_factor(box.size(), size);
  if (const auto planes = read_planes(reduction)) return to_rgb(*planes, box, size, interpolation);
  const std::shared_ptr<Rgb> pixels = read_png(reduction);
  if (!pixels) return std::nullopt;
  const bool is_whole = box.size() == header_.size && size == pixels->size;
  if (is_whole && pixels.use_count() == 1) return std::move(*pixels);  // It is not being kept.
  return resize(sub_view(as_view(*pixels), reduce_box(box, header_.size, pixels->size)), size,
                interpolation);
}

}  // namespace fovea
