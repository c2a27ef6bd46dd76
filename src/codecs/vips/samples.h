// Brings what a loader gives into a form that libvips can show: 8 or 16 bits, or linear floats, of
// grey, RGB or CMYK, perhaps with alpha and a profile.
#pragma once

#include "codecs/traits.h"
#include "codecs/vips/vips.h"

namespace fovea {

// Only the colours and any alpha, and RGB in place of YCbCr.
vips::VImage select_bands(vips::VImage image, const FileTraits& traits);

// The values of white and of opaque. Floats and wide or signed integers do not say what they are.
struct SampleRange {
  double white = 1;
  double opaque = 1;
};

bool needs_range(const vips::VImage& image);
SampleRange measure_range(const vips::VImage& image);  // Reads every pixel.

// `range` matters only if needs_range().
vips::VImage standardise(vips::VImage image, SampleRange range);

}  // namespace fovea
