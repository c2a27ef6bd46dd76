#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/predictor.h"

namespace fovea {

// These throw Error, which quotes the text.
Box parse_box(std::string_view text);    // "X,Y,W,H"
Size parse_size(std::string_view text);  // "WxH"
std::string to_string(Box box);

struct NamedBox {
  std::string name;
  Box box;
  // The picture that it is for, by the end of its path, with or without the extension. Empty for
  // all.
  std::string image = {};

  static NamedBox parse(std::string_view text);  // "NAME=X,Y,W,H". Throws Error.
  [[nodiscard]] bool is_for(const std::filesystem::path& picture) const;
};

// A table or a JSON list of name, x, y, width, height and perhaps image. Throws Error.
std::vector<NamedBox> read_regions(const std::filesystem::path& file);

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

// What a window shows of a page.
struct Screen {
  Box box;
  double attention = 0;  // Its share of the whole page's density.
  // As much of each as shows, in the page's coordinates. Their shares are of this screen, as if it
  // were a screenshot.
  std::vector<Region> regions;
};

// From the top down. The last one ends with the page. Throws Error.
std::vector<Screen> measure_screens(const Predictor& predictor, const Image& page,
                                    const Prediction& whole, Size viewport,
                                    const std::vector<NamedBox>& boxes,
                                    const PredictOptions& options = {});

}  // namespace fovea
