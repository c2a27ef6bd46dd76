#include "imgproc/boxes.h"

#include <cmath>
#include <cstdint>
#include <format>
#include <vector>

#include "base/text.h"
#include "fovea/crop.h"
#include "fovea/regions.h"

namespace fovea {
namespace {

[[noreturn]] void refuse(std::string_view text, const char* kind) {
  fail(ErrorCode::invalid_argument, '"', text, "\" is not ", kind, '.');
}

}  // namespace

Box in_pixels(Box cells, Size grid, Size picture) {
  const auto first = [](std::int64_t cell, int count, int pixels) {
    return static_cast<int>(cell * pixels / count);
  };
  const auto end = [](std::int64_t cell, int count, int pixels) {
    return static_cast<int>((cell * pixels + count - 1) / count);
  };
  const int x = first(cells.x, grid.width, picture.width);
  const int y = first(cells.y, grid.height, picture.height);
  return {x, y, end(cells.right(), grid.width, picture.width) - x,
          end(cells.bottom(), grid.height, picture.height) - y};
}

Box grown(Box box, double share, Size picture) {
  const auto across = static_cast<int>(share * box.width);
  const auto down = static_cast<int>(share * box.height);
  return overlap({box.x - across, box.y - down, box.width + 2 * across, box.height + 2 * down},
                 whole(picture));
}

void require_inside(Box box, Size picture, const std::string& what) {
  if (box.is_part_of(picture)) return;
  fail(ErrorCode::invalid_argument, what, to_string(box), " is outside the ", picture,
       " picture, or partly so. Give X,Y,W,H in its pixels, from 0 at the top left.");
}

std::string to_string(Box box) {
  return message(box.x, ',', box.y, ',', box.width, ',', box.height);
}

Box parse_box(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, ",", 4);
  if (n.empty() || n[2] < 1 || n[3] < 1)
    refuse(text, "a box. Give X,Y,W,H in pixels, with sides of at least 1, as in 40,20,300,120");
  // Edges are rounded, so a box that ends with the picture still does.
  const auto pixel = [](double place) { return static_cast<int>(std::floor(place + 0.5)); };
  return {pixel(n[0]), pixel(n[1]), pixel(n[0] + n[2]) - pixel(n[0]),
          pixel(n[1] + n[3]) - pixel(n[1])};
}

Size parse_size(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, "xX", 2);
  if (n.empty() ||
      !std::ranges::all_of(n, [](double side) { return side >= 1 && side == std::floor(side); })) {
    refuse(text, "a size. Give WxH in whole pixels above 0, as in 1920x1080");
  }
  return {static_cast<int>(n[0]), static_cast<int>(n[1])};
}

NamedBox NamedBox::parse(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0)
    refuse(text, "a region. Give NAME=X,Y,W,H, as in logo=40,20,300,120");
  return {std::string(text.substr(0, equals)), parse_box(text.substr(equals + 1))};
}

CropShape CropShape::aspect(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, ":", 2);
  if (n.empty() || std::ranges::min(n) < 1e-3)
    refuse(text, "an aspect ratio. Give W:H above 0, as in 9:16");
  return {n[0], n[1]};
}

CropShape CropShape::size(std::string_view text) {
  constexpr int kLongestSide = 16000;  // WebP ends at 16,383.
  const auto [width, height] = parse_size(text);
  if (std::max(width, height) > kLongestSide) refuse(text, "a size of at most 16000x16000");
  return {static_cast<double>(width), static_cast<double>(height), true};
}

std::string CropShape::name() const { return std::format("{}x{}", width, height); }

}  // namespace fovea
