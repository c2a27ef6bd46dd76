// Image::encode_part(), which cuts a crop out of the stored samples.

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/fail.h"
#include "codecs/colour.h"
#include "codecs/image_impl.h"
#include "codecs/save.h"

namespace fovea {

using vips::VImage;

std::string Image::encode_part(Box box, Size size, FileFormat format) const {
  if (!box.is_part_of(this->size()) || std::min(size.width, size.height) < 1) {
    fail(ErrorCode::invalid_argument, impl_->name, ": the part to cut out is empty or outside it.");
  }
  const Size stored = impl_->stored_size;
  box = impl_->orientation.stored_box(box, stored);
  size = impl_->orientation.rotate_size(size);
  const FileTraits traits = impl_->decoder ? impl_->decoder->traits() : FileTraits();
  VImage part;
  impl_->read_colours(reduction_factor(box.size(), size), [&](VImage image) {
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
    image = resize_premultiplied(image, size);
    // The encoders would lose the tags that such a profile stands for.
    part = copy_to_memory(traits.profile.empty() ? image : to_srgb(image));
  });
  if (format == FileFormat::jpeg && part.has_alpha()) {
    if (impl_->background == 0) std::ignore = impl_->read_rgb({256, 256});
    part = flatten(part, impl_->background);
  }
  part = part.copy();
  part.set(VIPS_META_ORIENTATION, impl_->orientation.exif());
  return save(part.autorot(), format,
              traits.is_lossless_webp && format == FileFormat::webp ? "lossless" : "");
}

}  // namespace fovea
