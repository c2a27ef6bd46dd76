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
  // In a size, one of these may be 0. The shape is then the picture's own.
  double width = 1;
  double height = 1;
  bool is_size = false;  // Whether its file has just so many pixels, and not those of its box.
  bool enlarges = true;  // If not, a size's file is no larger than its box.

  // These throw Error, which quotes what it was given.
  static CropShape from_ratio(double width, double height);
  static CropShape from_size(Size size);
  static CropShape aspect(std::string_view text);  // "9:16" or "1.91:1"
  static CropShape size(std::string_view text);    // "100x400", "800x" or "x600"
  [[nodiscard]] std::string name() const;          // "9x16"

  [[nodiscard]] Size largest_box(Size picture) const;
  [[nodiscard]] Size file_size(Size box, bool is_padded = false) const;
};

struct CropOptions {
  std::vector<CropShape> shapes;
  bool zoom = false;           // Whether to close in on the subject. Else a box is the largest.
  std::vector<Box> keep = {};  // What every box must hold.
  bool pad = false;            // Whether a box that would cut its subject grows out of its shape.
  std::vector<FileFormat> formats = {};  // Of each shape's files. None for the picture's own.
  SaveOptions save = {};

  // Throws Error unless they suit each other, and a picture of this size.
  void check(Size picture) const;
};

struct Crop {
  Box box;
  double attention = 0;  // The share of the density inside.
  // In percent. With CSS's `object-fit: cover`, it shows the largest box around this one.
  Point object_position;
  bool is_cut = false;     // Whether an edge passes through a head, a line of text or the subject.
  bool is_padded = false;  // Whether the box is not of the shape, and its file is padded to that.
  std::filesystem::path output = {};                // Where a batch wrote it, in the first format,
  std::vector<std::filesystem::path> outputs = {};  // and in each.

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
