#include "codecs/direct_decoder.h"

#include <utility>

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
  return png_ ? header_.size : jpeg_.reduced_size(reduction);
}

bool DirectDecoder::can_hold(int reduction) const {
  constexpr std::size_t kMostHeld = 32'000'000;
  const bool comes_as_rgb =
      png_ || jpeg_.channels == 3 || (jpeg_.channels == 1 && jpeg_.profile.empty());
  return comes_as_rgb && reduced_size(reduction).area() <= kMostHeld;
}

std::shared_ptr<Rgb> DirectDecoder::decode(int reduction) const {
  constexpr std::size_t kMostKept = 4'000'000;
  const Size size = reduced_size(reduction);
  const std::scoped_lock lock(mutex_);
  if (is_for_vips_ || !can_hold(reduction)) return nullptr;
  if (last_ && last_->size == size) return last_;
  std::shared_ptr<Rgb> decoded;
  if (!png_) {
    decoded = std::make_shared<Rgb>(size);
    read_jpeg(file_, jpeg_, reduction, 3, [&](JpegReader& reader) {
      for (int y = 0; y < size.height; ++y) reader.read_row(decoded->row(y));
    });
  } else if (std::optional<Rgb> pixels = png_->decode(file_.read().view())) {
    decoded = std::make_shared<Rgb>(std::move(*pixels));
  }
  is_for_vips_ = !decoded;
  if (size.area() <= kMostKept) last_ = decoded;
  return decoded;
}

}  // namespace fovea
