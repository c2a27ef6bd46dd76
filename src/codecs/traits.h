// What a file says of its picture that libvips does not report.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fovea {

struct FileTraits {
  std::string profile = {};  // An ICC profile that stands for the file's other colour tags.
  std::optional<int> orientation = {};
  bool is_animated = false;
  bool is_lossless_webp = false;
  // The zeros that end the file, if they are where a compressed picture should be.
  std::size_t zeros_in_picture = 0;

  // The rest is of TIFF.
  int extra_bands = 0;  // Those that follow the colours.
  std::optional<int> alpha_among_extra = {};
  std::vector<double> ycbcr_to_rgb = {};  // If it is still to be done: 3 rows of 3 and an offset.
  bool is_negative = false;  // Its 0 is white, which libvips allows for only in unsigned integers.
  std::string layout = {};   // In words, for a refusal.
};

// Each takes a whole file, and reads little of it. They throw Error with the cause alone.
FileTraits inspect_heif(std::string_view file);
FileTraits inspect_png(std::string_view file);
FileTraits inspect_tiff(std::string_view file);
FileTraits inspect_webp(std::string_view file);

// Decodes a TIFF's first page, and returns libtiff's words if part of it is lost. libvips fails on
// every warning, or else leaves a damaged tile black.
std::optional<std::string> find_tiff_damage(std::string_view file);

}  // namespace fovea
