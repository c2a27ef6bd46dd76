#include "codecs/vips/padding.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "codecs/vips/save.h"

namespace fovea {
namespace {

using vips::VImage;

Size scale_size(Size size, double scale) {
  const auto side = [scale](int length) {
    return std::max(1, static_cast<int>(std::lround(scale * length)));
  };
  return {side(size.width), side(size.height)};
}

// The largest of this shape within `room`.
Size fit_within(Size shape, Size room) {
  return scale_size(shape,
                    std::min(1.0 * room.width / shape.width, 1.0 * room.height / shape.height));
}

// It is blurred while small, so the time does not grow with the blur.
VImage blurred_ground(const VImage& image, Size size) {
  const Size middle = fit_within(size, {image.width(), image.height()});
  const VImage cover =
      image.extract_area((image.width() - middle.width) / 2, (image.height() - middle.height) / 2,
                         middle.width, middle.height);
  const VImage small = resize_premultiplied(cover, fit_within(size, {96, 96}));
  const VImage blurred = small.gaussblur(
      3.5, VImage::option()->set("min_ampl", 0.02)->set("precision", VIPS_PRECISION_FLOAT));
  return resize_premultiplied(copy_to_memory(blurred.rint().cast(VIPS_FORMAT_UCHAR)), size);
}

}  // namespace

VImage pad(const VImage& image, Size size, std::optional<Colour> colour) {
  const Size inner = fit_within({image.width(), image.height()}, size);
  const VImage fitted = resize_premultiplied(image, inner);
  const int left = (size.width - inner.width) / 2;
  const int top = (size.height - inner.height) / 2;
  // What is transparent gets transparent padding, unless a colour was asked for.
  std::vector<double> ink(image.bands());
  if (colour) {
    std::ranges::fill(ink, 255);
    std::ranges::copy(*colour, ink.begin());
  } else if (!image.has_alpha()) {
    return blurred_ground(image, size).insert(fitted, left, top);
  }
  const VImage solid = colour && image.has_alpha()
                           ? fitted.flatten(VImage::option()->set(
                                 "background", std::vector(ink.begin(), ink.begin() + 3)))
                           : fitted;
  ink.resize(solid.bands());
  return solid.embed(
      left, top, size.width, size.height,
      VImage::option()->set("extend", VIPS_EXTEND_BACKGROUND)->set("background", ink));
}

}  // namespace fovea
