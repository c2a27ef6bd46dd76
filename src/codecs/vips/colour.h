// Colour management: conversion to sRGB, and flattening of alpha.
#pragma once

#include <cstdint>

#include "codecs/vips/vips.h"

namespace fovea {

vips::VImage to_srgb(vips::VImage image);  // Three bytes a pixel, or four with alpha.

// Without alpha, over a grey level of 0 to 255.
vips::VImage flatten(const vips::VImage& image, std::uint8_t background);

}  // namespace fovea
