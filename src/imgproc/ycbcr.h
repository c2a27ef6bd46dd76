// A picture as a JPEG holds it: planes of luma and chroma, each at its own resolution. Resizing and
// blending them as they are spares most of the work of converting every pixel to RGB.
#pragma once

#include <vector>

#include "fovea/raster.h"
#include "imgproc/resample.h"

namespace fovea {

struct Plane {
  Grey samples;  // With padding at the right and the bottom.
  // How many samples the picture spans, which need not be whole.
  double width = 0;
  double height = 0;

  [[nodiscard]] Size used() const;
};

struct YCbCr {
  Size size;                  // Of the picture.
  std::vector<Plane> planes;  // Y, and then Cb and Cr unless it is grey.
};

// A box of the picture, stretched to `size`. Chroma that is enlarged is so linearly, as by libjpeg.
Rgb to_rgb(const YCbCr& picture, Box box, Size size, Interpolation interpolation);

// With luma at full size and chroma at half, padded to whole blocks of 16x16 pixels.
YCbCr to_420(const YCbCr& picture);

}  // namespace fovea
