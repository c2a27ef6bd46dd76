#include "codecs/vips/samples.h"

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace fovea {
namespace {

using vips::VImage;

VImage first_bands(const VImage& image, int count) {
  return image.extract_band(0, VImage::option()->set("n", count));
}

VImage set_interpretation(const VImage& image, VipsInterpretation interpretation) {
  return image.copy(VImage::option()->set("interpretation", interpretation));
}

bool is_lab(const VImage& image) {
  const VipsInterpretation space = image.interpretation();
  return space == VIPS_INTERPRETATION_LAB || space == VIPS_INTERPRETATION_LABQ ||
         space == VIPS_INTERPRETATION_LABS || space == VIPS_INTERPRETATION_XYZ;
}

int colour_bands(const VImage& image) {
  if (image.interpretation() == VIPS_INTERPRETATION_CMYK && image.bands() >= 4) return 4;
  return image.bands() >= 3 ? 3 : 1;
}

// 255, or the next such number that holds `peak`. Resampling overshoots a little.
double full_scale(double peak) {
  return std::exp2(std::max(8.0, std::ceil(std::log2(peak / 1.1 + 1)))) - 1;
}

}  // namespace

VImage select_bands(VImage image, const FileTraits& traits) {
  const int colours = image.bands() - traits.extra_bands;
  if (image.coding() != VIPS_CODING_NONE || colours < 1) return image;
  const bool is_ycbcr = !traits.ycbcr_to_rgb.empty() && colours == 3;
  if (traits.extra_bands == 0 && !is_ycbcr) return image;
  if (traits.extra_bands == 1 && traits.alpha_among_extra && !is_ycbcr) return image;

  VImage kept = first_bands(image, colours);
  if (is_ycbcr) {
    std::vector<double> matrix = traits.ycbcr_to_rgb;
    kept = kept.bandjoin(1.0)
               .recomb(VImage::new_matrix(4, 3, matrix.data(), 12))
               .rint()
               .cast(image.format());
  }
  return traits.alpha_among_extra ? kept.bandjoin(image[colours + *traits.alpha_among_extra])
                                  : kept;
}

bool needs_range(const VImage& image) {
  return image.format() != VIPS_FORMAT_UCHAR && image.format() != VIPS_FORMAT_USHORT &&
         !is_lab(image);
}

SampleRange measure_range(const VImage& image) {
  const int bands = image.bands();
  const int colours = colour_bands(image);
  std::uint64_t fractions = 0;
  std::uint64_t levels = 0;
  float peak = 0;
  float peak_alpha = 0;
  for_each_row(image.cast(VIPS_FORMAT_FLOAT), [&](int /*y*/, const void* row) {
    const std::span values(static_cast<const float*>(row), std::size_t{1} * bands * image.width());
    for (std::size_t pixel = 0; pixel < values.size(); pixel += bands) {
      for (const float value : values.subspan(pixel, colours)) {
        fractions += value > 0 && value <= 1 ? 1 : 0;
        levels += value > 2 ? 1 : 0;
        if (std::isfinite(value)) peak = std::max(peak, value);
      }
      if (bands > colours && std::isfinite(values[pixel + colours]))
        peak_alpha = std::max(peak_alpha, values[pixel + colours]);
    }
  });
  // In HDR, white is 1 too, and only the highlights are far above it.
  return {levels > fractions ? full_scale(peak) : 1, peak_alpha > 2 ? full_scale(peak_alpha) : 1};
}

VImage standardise(VImage image, SampleRange range) {
  if (is_lab(image)) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB).copy();
    image.remove(VIPS_META_ICC_NAME);
    return image;
  }
  const bool is_linear = image.interpretation() == VIPS_INTERPRETATION_scRGB && range.white == 1 &&
                         range.opaque == 1 && image.get_typeof(VIPS_META_ICC_NAME) == 0;
  if (!needs_range(image) || is_linear) return image;

  const bool is_deep = range.white != 255;
  const double top = is_deep ? 65535 : 255;
  const int colours = colour_bands(image);
  std::vector<double> scales(image.bands(), top / range.opaque);
  std::fill_n(scales.begin(), colours, top / range.white);
  image = image.linear(scales, 0.5).cast(is_deep ? VIPS_FORMAT_USHORT : VIPS_FORMAT_UCHAR);
  if (colours == 4) return image;
  if (colours == 3)
    return set_interpretation(image,
                              is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB);
  return set_interpretation(image, is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W);
}

}  // namespace fovea
