// The shapes of crops, and the checks of their options.
#include <algorithm>
#include <cmath>
#include <format>

#include "base/text.h"
#include "fovea/attention.h"
#include "imgproc/boxes.h"

namespace fovea {
namespace {

constexpr const char* kARatio = "an aspect ratio. Give W:H above 0, as in 9:16";
constexpr int kLongestSide = 16000;  // WebP ends at 16,383.

int round_side(double length, int most = 1'000'000'000) {
  return static_cast<int>(std::clamp<double>(std::round(length), 1, most));
}

}  // namespace

CropShape CropShape::from_ratio(double width, double height) {
  const auto is_term = [](double term) { return term >= 1e-3 && term < 1e9; };
  if (!is_term(width) || !is_term(height)) fail_to_parse(message(width, ':', height), kARatio);
  return {width, height};
}

CropShape CropShape::from_size(Size size) {
  if (std::max(size.width, size.height) > kLongestSide)
    fail_to_parse(message(size), "a size of at most 16000x16000");
  return {static_cast<double>(size.width), static_cast<double>(size.height), true};
}

CropShape CropShape::aspect(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, ":", 2);
  if (n.empty()) fail_to_parse(text, kARatio);
  return from_ratio(n[0], n[1]);
}

CropShape CropShape::size(std::string_view text) {
  const std::vector<std::string_view> sides = split(text, "xX");
  if (sides.size() != 2 || sides[0].empty() == sides[1].empty()) return from_size(parse_size(text));
  const double side = parse_number(sides[sides[0].empty() ? 1 : 0]).value_or(0);
  if (side < 1 || side > kLongestSide || side != std::floor(side))
    fail_to_parse(text, "a size. Give WxH, Wx or xH, in whole numbers up to 16000");
  return sides[0].empty() ? CropShape{0, side, true} : CropShape{side, 0, true};
}

std::string CropShape::name() const {
  const auto term = [](double value) { return value == 0 ? "" : std::format("{}", value); };
  return term(width) + 'x' + term(height);
}

// Only the ratio counts, so one shape at several sizes has one box.
Size CropShape::largest_box(Size picture) const {
  if (width == 0 || height == 0) return picture;
  const double ratio = width / height;
  return {round_side(picture.height * ratio, picture.width),
          round_side(picture.width / ratio, picture.height)};
}

Size CropShape::file_size(Size box, bool is_padded) const {
  Size own = box;
  if (is_padded && width > 0 && height > 0) {
    constexpr double kMostGrowth = 4;  // Of the area.
    const double ratio = width / height;
    const double across =
        std::min(std::max<double>(box.width, box.height * ratio),
                 std::sqrt(kMostGrowth * static_cast<double>(box.area()) * ratio));
    own = {round_side(across), round_side(across / ratio)};
  }
  if (!is_size) return own;
  const Size asked{round_side(width > 0 ? width : height * box.width / box.height),
                   round_side(height > 0 ? height : width * box.height / box.width)};
  return enlarges || (asked.width <= own.width && asked.height <= own.height) ? asked : own;
}

void CropOptions::check(Size picture) const {
  if (shapes.empty())
    fail(ErrorCode::invalid_argument, "there is no shape to crop to. Give an aspect or a size.");
  save.check(FileFormat::png);
  for (const FileFormat format : formats) save.check(format);
  for (const Box& box : keep) require_inside(box, picture, "the box to keep ");
  const Box kept = std::ranges::fold_left_first(keep, bounding_box).value_or(Box());
  for (const CropShape& shape : shapes) {
    const auto [least, longest] = std::minmax(shape.width, shape.height);
    if (!std::isfinite(least + longest) || least < 0 || (shape.is_size ? longest : least) == 0)
      fail(ErrorCode::invalid_argument, "a crop cannot be ", shape.name(), ". Give sides above 0.");
    const Size most = shape.largest_box(picture);
    if (const Size file = shape.file_size(most);
        shape.is_size && file.area() > Size{kLongestSide, kLongestSide}.area()) {
      fail(ErrorCode::too_large, "at ", shape.name(), " it would be ", file, ". Give both sides.");
    }
    if (!pad && (kept.width > most.width || kept.height > most.height)) {
      fail(ErrorCode::invalid_argument, "what is to be kept spans ", to_string(kept),
           ", and the largest ", shape.name(), " box is ", most,
           ". Keep less, choose another shape, or add ", option("pad"), '.');
    }
  }
}

}  // namespace fovea
