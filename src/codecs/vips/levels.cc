#include "codecs/vips/levels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"

namespace fovea {
namespace {

using vips::VImage;

template <typename T>
Map to_grey(const Raster<T, 3>& picture, const std::string& name) {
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

}  // namespace

Map to_levels(VImage image, const std::string& name) {
  const int colours = image.bands() >= 3 ? 3 : 1;
  if (image.bands() > colours) {
    image = copy_to_memory(image);
    const auto [least, most] =
        std::ranges::minmax(pull<Map>(image[colours].cast(VIPS_FORMAT_FLOAT)).values);
    if (least != most) {
      fail(ErrorCode::unsupported_format, name,
           ": has transparency, so its levels may be in its alpha channel. Save the map in plain "
           "grey, or as .npy.");
    }
  }
  image = image.extract_band(0, VImage::option()->set("n", colours)).cast(VIPS_FORMAT_FLOAT);
  return colours == 3 ? to_grey(pull<Raster<float, 3>>(image), name) : pull<Map>(image);
}

}  // namespace fovea
