// What follows from a prediction alone: the types of crops and regions, and measure_regions().
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>
#include "fovea/file_format.h"
#include "fovea/prediction.h"

namespace FOVEA_API fovea {

struct CropShape {
  double width = 1;
  double height = 1;
  bool is_size = false;  // Whether its file has just so many pixels, and not those of its box.

  // These throw Error, which quotes what it was given.
  static CropShape from_ratio(double width, double height);
  static CropShape from_size(Size size);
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

struct NamedBox {
  std::string name;
  Box box;
  // The picture that it is for, by the end of its path, with or without the extension. Empty for
  // all.
  std::string image = {};

  static NamedBox parse(std::string_view text);  // "NAME=X,Y,W,H". Throws Error.
  [[nodiscard]] bool is_for(const std::filesystem::path& picture) const;
};

struct RegionOptions {
  std::vector<NamedBox> regions = {};  // With none for a picture, its hot spots are found.
  std::optional<Size> viewport = {};   // A window's shape. The page fills its width.

  // Those for one picture. Throws Error if one is outside it, if two share a name, or if the
  // viewport makes too many screens of it.
  [[nodiscard]] std::vector<NamedBox> regions_for(const std::filesystem::path& picture,
                                                  Size size) const;
};

struct Region {
  std::string name;
  Box box;
  double attention = 0;  // The share of the density inside.
  double lift = 0;       // That, over the share of the area.
  bool is_hot_spot = false;
};

// With no boxes, the hot spots by falling share, which is not the order in which they are seen.
std::vector<Region> measure_regions(const Prediction& prediction,
                                    const std::vector<NamedBox>& boxes = {});

}  // namespace FOVEA_API fovea
