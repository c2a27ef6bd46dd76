// Points, sizes and boxes, in the pixels of an upright picture.
#pragma once

#include <compare>
#include <cstddef>
#include <string>
#include <string_view>
#include "fovea/visibility.h"

namespace FOVEA_API fovea {

// A place in an upright picture. x runs right and y down, from 0 at the top left corner, so pixel i
// covers [i, i + 1).
struct Point {
  double x = 0;
  double y = 0;
};

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] std::size_t area() const {
    return static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
  }
  [[nodiscard]] bool contains(Point p) const {
    return p.x >= 0 && p.x < width && p.y >= 0 && p.y < height;
  }
  auto operator<=>(const Size&) const = default;
};

// Whole pixels of an upright picture.
struct Box {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] int right() const { return x + width; }
  [[nodiscard]] int bottom() const { return y + height; }
  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] bool is_part_of(Size picture) const {  // False for an empty box.
    return x >= 0 && y >= 0 && width > 0 && height > 0 && width <= picture.width - x &&
           height <= picture.height - y;
  }
  bool operator==(const Box&) const = default;
};

// These throw Error, which quotes what it was given.
// Its edges are rounded, so a box that ends with the picture still does.
Box round_box(double x, double y, double width, double height);
Size whole_size(double width, double height);
Box parse_box(std::string_view text);    // "X,Y,W,H"
Size parse_size(std::string_view text);  // "WxH"
std::string to_string(Box box);

}  // namespace FOVEA_API fovea
