#include "attention/crop.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include "attention/crop_search.h"
#include "base/text.h"
#include "imgproc/boxes.h"

namespace fovea {
namespace {

constexpr const char* kARatio = "an aspect ratio. Give W:H above 0, as in 9:16";

// A zoom leaves this margin round its subject, and is at least this fraction of the largest box.
constexpr double kZoomMargin = 0.1;
constexpr double kClosestZoom = 0.3;

int round_side(double length, int most) {
  return static_cast<int>(std::clamp<double>(std::round(length), 1, most));
}

// Only the ratio counts, so one shape at several sizes has one box.
Size largest_box(const CropShape& shape, Size picture) {
  const double aspect = shape.width / shape.height;
  return {round_side(picture.height * aspect, picture.width),
          round_side(picture.width / aspect, picture.height)};
}

std::optional<Box> bound_all(const std::vector<Box>& boxes) {
  if (boxes.empty()) return std::nullopt;
  return std::accumulate(boxes.begin(), boxes.end(), boxes.front(), bounding_box);
}

Point object_position(Box box, Size cover, Size picture) {
  const auto along = [](int start, int length, int shown, int whole) {
    if (shown == whole) return 50.0;
    return std::clamp(100 * (start + (length - shown) / 2.0) / (whole - shown), 0.0, 100.0);
  };
  return {along(box.x, box.width, cover.width, picture.width),
          along(box.y, box.height, cover.height, picture.height)};
}

}  // namespace

CropShape CropShape::from_ratio(double width, double height) {
  const auto is_term = [](double term) { return term >= 1e-3 && term < 1e9; };
  if (!is_term(width) || !is_term(height)) fail_to_parse(message(width, ':', height), kARatio);
  return {width, height};
}

CropShape CropShape::from_size(Size size) {
  constexpr int kLongestSide = 16000;  // WebP ends at 16,383.
  if (std::max(size.width, size.height) > kLongestSide)
    fail_to_parse(message(size), "a size of at most 16000x16000");
  return {static_cast<double>(size.width), static_cast<double>(size.height), true};
}

CropShape CropShape::aspect(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, ":", 2);
  if (n.empty()) fail_to_parse(text, kARatio);
  return from_ratio(n[0], n[1]);
}

CropShape CropShape::size(std::string_view text) { return from_size(parse_size(text)); }

std::string CropShape::name() const { return std::format("{}x{}", width, height); }

std::string Crop::css() const {
  return std::format("{:.1f}% {:.1f}%", object_position.x, object_position.y);
}

void CropOptions::check(Size picture) const {
  if (shapes.empty())
    fail(ErrorCode::invalid_argument, "there is no shape to crop to. Give an aspect or a size.");
  for (const Box& box : keep) require_inside(box, picture, "the box to keep ");
  const Box kept = bound_all(keep).value_or(Box());
  for (const CropShape& shape : shapes) {
    if (!std::isfinite(shape.width + shape.height) || std::min(shape.width, shape.height) <= 0) {
      fail(ErrorCode::invalid_argument, "a crop cannot be ", shape.name(), ". Give sides above 0.");
    }
    if (const Size most = largest_box(shape, picture);
        kept.width > most.width || kept.height > most.height) {
      fail(ErrorCode::invalid_argument, "what is to be kept spans ", to_string(kept),
           ", and the largest ", shape.name(), " box is ", most,
           ". Keep less, or choose another shape.");
    }
  }
}

std::vector<Crop> choose_crops(const Prediction& prediction, const CropOptions& options,
                               std::optional<Box> foreground) {
  const Size picture = prediction.size();
  options.check(picture);
  const CropSearch search(prediction);
  const std::optional<Box> kept = bound_all(options.keep);
  std::optional<Box> subject;
  if (options.zoom) {
    subject = expand(foreground.value_or(search.subject()), kZoomMargin, picture);
    if (kept) subject = bounding_box(*subject, *kept);
  }

  std::vector<Crop> crops;
  for (const CropShape& shape : options.shapes) {
    const Size most = largest_box(shape, picture);
    Size size = most;
    std::optional<Box> held = kept;
    if (subject) {
      const double zoom = std::max(
          {kClosestZoom, 1.0 * subject->width / most.width, 1.0 * subject->height / most.height});
      size = {round_side(zoom * most.width, most.width),
              round_side(zoom * most.height, most.height)};
      if (zoom <= 1) held = subject;
    }
    const Box box = search.best(size, held);
    crops.push_back({box, search.attention(box), object_position(box, most, picture)});
  }
  return crops;
}

}  // namespace fovea
