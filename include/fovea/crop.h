#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/image.h"
#include "fovea/prediction.h"

namespace fovea {

struct CropShape {
  double width = 1;
  double height = 1;
  bool is_size = false;  // Whether its file has just so many pixels, and not those of its box.

  // These throw Error, which quotes the text.
  static CropShape aspect(std::string_view text);  // "9:16" or "1.91:1"
  static CropShape size(std::string_view text);    // "100x400"
  [[nodiscard]] std::string name() const;          // "9x16"
};

struct CropOptions {
  std::vector<CropShape> shapes;
  bool zoom = false;           // Whether to close in on the subject. Else a box is the largest.
  std::vector<Box> keep = {};  // What every box must hold.
  std::optional<FileFormat> format = {};  // Of the files. Nothing for the picture's own.

  // Throws Error unless every shape can hold `keep` in a picture of this size.
  void check(Size picture) const;
};

struct Crop {
  Box box;
  double attention = 0;  // The share of the density inside.
  // In percent. With CSS's `object-fit: cover`, it shows the largest box around this one.
  Point object_position;
  std::filesystem::path output = {};  // Where a batch wrote it.

  [[nodiscard]] std::string css() const;  // object_position, as in "31.5% 50.0%".
};

// One for each shape. `image` is the picture that was predicted on. Throws Error.
std::vector<Crop> find_crops(const Prediction& prediction, const Image& image,
                             const CropOptions& options);

// The bytes of a crop's file.
std::string encode_crop(const Image& image, const Crop& crop, const CropShape& shape,
                        FileFormat format);

}  // namespace fovea
