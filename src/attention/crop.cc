#include "attention/crop.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "attention/crop_search.h"
#include "imgproc/boxes.h"

namespace fovea {
namespace {

constexpr double kClosestZoom = 0.3;  // As a fraction of the largest box's sides.

Point object_position(Box box, Size cover, Size picture) {
  const auto along = [](int start, int length, int shown, int whole) {
    if (shown == whole) return 50.0;
    return std::clamp(100 * (start + (length - shown) / 2.0) / (whole - shown), 0.0, 100.0);
  };
  return {along(box.x, box.width, cover.width, picture.width),
          along(box.y, box.height, cover.height, picture.height)};
}

// The fraction of `most`'s sides that holds `subject`. It may be above 1.
double zoom_for(Box subject, Size most, const CropShape& shape) {
  const double for_size =
      shape.is_size && !shape.enlarges ? 1.0 * shape.file_size(most).width / most.width : 0;
  return std::max({kClosestZoom, for_size, 1.0 * subject.width / most.width,
                   1.0 * subject.height / most.height});
}

}  // namespace

std::string Crop::css() const {
  return std::format("{:.1f}% {:.1f}%", object_position.x, object_position.y);
}

std::vector<Crop> choose_crops(const Prediction& prediction, const CropOptions& options,
                               const Rgb& small) {
  const Size picture = prediction.size();
  options.check(picture);
  const Subjects subjects(prediction, small);
  const CropSearch search(prediction, subjects);
  const std::optional<Box> kept = std::ranges::fold_left_first(options.keep, bounding_box);

  std::vector<Crop> crops;
  for (const CropShape& shape : options.shapes) {
    const Size most = shape.largest_box(picture);
    Size size = most;
    std::optional<Box> held = kept;
    if (options.zoom) {
      const Box subject = bounding_box(subjects.main(), kept.value_or(subjects.main()));
      if (const double zoom = zoom_for(subject, most, shape); zoom <= 1) {
        const auto side = [zoom](int length) {
          return std::max(1, static_cast<int>(std::lround(zoom * length)));
        };
        size = {side(most.width), side(most.height)};
        held = subject;
      }
    }
    const Size roomy{std::max(size.width, kept.value_or(Box()).width),
                     std::max(size.height, kept.value_or(Box()).height)};
    Box box = search.best(roomy, held);
    if (options.pad) box = subjects.grow_until_uncut(box);
    crops.push_back({.box = box,
                     .attention = subjects.attention(box),
                     .object_position = object_position(box, most, picture),
                     .is_cut = subjects.cuts(box),
                     .is_padded = box.size() != size});
  }
  return crops;
}

}  // namespace fovea
