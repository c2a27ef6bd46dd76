#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fovea {

// libjpeg's words for what is wrong with a JPEG, if part of the picture is lost.
//
// libjpeg only warns both about quirks that cost no pixel and about data that ends early, which it
// fills with grey. libvips fails on every warning or on none, so this tells the two kinds apart.
std::optional<std::string> jpeg_damage(std::string_view bytes);

}  // namespace fovea
