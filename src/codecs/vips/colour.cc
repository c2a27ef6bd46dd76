#include "codecs/vips/colour.h"

#include <vector>

namespace fovea {
namespace {

using vips::VImage;

// A CMYK file with no profile is taken as browsers take it: each ink dims its primary.
VImage naive_cmyk_to_srgb(const VImage& image) {
  const double full = image.format() == VIPS_FORMAT_USHORT ? 65535 : 255;
  const VImage light = image.extract_band(0, VImage::option()->set("n", 4)).linear(-1 / full, 1);
  const VImage rgb = light.extract_band(0, VImage::option()->set("n", 3)) * light[3];
  return rgb.linear(255, 0.5)
      .cast(VIPS_FORMAT_UCHAR)
      .copy(VImage::option()->set("interpretation", VIPS_INTERPRETATION_sRGB));
}

}  // namespace

VImage to_srgb(VImage image) {
  if (image.get_typeof(VIPS_META_ICC_NAME) != 0) {
    // libvips ignores a profile that is broken or is for other channels, as viewers do.
    image = image.icc_transform("srgb", VImage::option()->set("embedded", true)->set("depth", 8));
  } else if (image.interpretation() == VIPS_INTERPRETATION_CMYK) {
    image = naive_cmyk_to_srgb(image);
  }
  if (image.interpretation() != VIPS_INTERPRETATION_sRGB) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  if (image.bands() > 4) image = image.extract_band(0, VImage::option()->set("n", 4));
  return image.format() == VIPS_FORMAT_UCHAR ? image : image.cast(VIPS_FORMAT_UCHAR);
}

VImage flatten(const VImage& image, std::uint8_t background) {
  if (!image.has_alpha()) return image;
  const double level = vips_interpretation_max_alpha(image.interpretation()) * background / 255;
  return image.flatten(VImage::option()->set("background", std::vector{level}));
}

}  // namespace fovea
