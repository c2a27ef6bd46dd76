#include "fovea/geometry.h"

#include <cmath>
#include <vector>
#include "base/fail.h"
#include "base/text.h"

namespace fovea {
namespace {

constexpr const char* kABox =
    "a box. Give X,Y,W,H in pixels, with sides of at least 1, as in 40,20,300,120";
constexpr const char* kASize = "a size. Give WxH in whole pixels above 0, as in 1920x1080";

bool is_coordinate(double value) { return std::abs(value) < 1e9; }
bool is_side(double value) { return value >= 1 && value < 1e9; }

}  // namespace

std::string to_string(Box box) {
  return message(box.x, ',', box.y, ',', box.width, ',', box.height);
}

Box round_box(double x, double y, double width, double height) {
  if (!is_coordinate(x) || !is_coordinate(y) || !is_side(width) || !is_side(height))
    fail_to_parse(message(x, ',', y, ',', width, ',', height), kABox);
  const auto pixel = [](double place) { return static_cast<int>(std::floor(place + 0.5)); };
  return {pixel(x), pixel(y), pixel(x + width) - pixel(x), pixel(y + height) - pixel(y)};
}

Size whole_size(double width, double height) {
  if (!is_side(width) || !is_side(height) || width != std::floor(width) ||
      height != std::floor(height))
    fail_to_parse(message(width, 'x', height), kASize);
  return {static_cast<int>(width), static_cast<int>(height)};
}

Box parse_box(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, ",", 4);
  if (n.empty()) fail_to_parse(text, kABox);
  return round_box(n[0], n[1], n[2], n[3]);
}

Size parse_size(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, "xX", 2);
  if (n.empty()) fail_to_parse(text, kASize);
  return whole_size(n[0], n[1]);
}

}  // namespace fovea
