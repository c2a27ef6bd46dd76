#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "fovea/raster.h"

namespace fovea {

// Returns libjpeg's words for what is wrong with a JPEG, if part of the picture is lost. Unless
// `pixels` is null, it is filled with the stored colours, `shrink` times smaller: 1, 2, 4 or 8.
//
// libjpeg only warns both about quirks that cost no pixel and about data that ends early, which it
// fills with grey. libvips fails on every warning or on none, so this tells the two kinds apart.
std::optional<std::string> read_jpeg(std::string_view bytes, int shrink, Rgb* pixels);

// How many scans begin in these bytes of a file. What follows its end may add a few.
std::size_t count_scans(std::string_view bytes);

}  // namespace fovea
