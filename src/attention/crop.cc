#include "fovea/crop.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <limits>
#include <numeric>

#include "attention/backdrop.h"
#include "attention/hot_spots.h"
#include "fovea/regions.h"
#include "imgproc/boxes.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

// Gaze gathers in the middle of a face or a thing, which reaches this far past its hot spot.
constexpr double kReach = 0.35;
// What a box loses, in shares of all attention, with its subject half a side off its centre.
constexpr double kOffCentreCost = 0.07;
// The part of a box's worth that goes by the squared density, so that peaks outweigh plains.
constexpr double kPeakWeight = 0.2;
// A hot spot with twice this lift is one thing, such as a face, and one with less than it is an
// area that may be cut.
constexpr double kCompactLift = 10;
// A body can hold more attention than the face above it, but the face is the sharpest spot. A box
// that can move up and down gains this much by holding that spot.
constexpr double kHeadWorth = 0.5;
// A zoom holds the hot spots that have this share of all the spots' attention,
constexpr double kSubjectShare = 0.75;
// with this margin, and is at least this share of the largest box.
constexpr double kZoomMargin = 0.1;
constexpr double kClosestZoom = 0.3;

int rounded(double length, int most) {
  return static_cast<int>(std::clamp<double>(std::round(length), 1, most));
}

// Only the ratio counts, so one shape at several sizes has one box.
Size largest(const CropShape& shape, Size picture) {
  const double aspect = shape.width / shape.height;
  return {rounded(picture.height * aspect, picture.width),
          rounded(picture.width / aspect, picture.height)};
}

std::optional<Box> around_all(const std::vector<Box>& boxes) {
  if (boxes.empty()) return std::nullopt;
  return std::accumulate(boxes.begin(), boxes.end(), boxes.front(), around);
}

Map squared(Map density) {
  for (float& value : density.values) value *= value;
  normalise(density);
  return density;
}

// Scores a box by the attention in it, less a cost for each hot spot that an edge cuts through, and
// a small one for a subject that is off its centre.
class Framer {
 public:
  explicit Framer(const Prediction& prediction)
      : picture_(prediction.size()),
        spots_(hot_spots(prediction)),
        sums_(prediction.grid(), picture_),
        peaks_(squared(prediction.grid()), picture_) {
    for (HotSpot& spot : spots_) spot.box = grown(spot.box, kReach, picture_);
  }

  [[nodiscard]] double attention(Box box) const { return std::min(1.0, sums_.within(box)); }

  [[nodiscard]] Box subject() const {
    double left = 0;
    for (const HotSpot& spot : spots_) left += kSubjectShare * spot.attention;
    Box box = spots_.front().box;
    for (const HotSpot& spot : spots_) {
      if (left > 0) box = around(box, spot.box);
      left -= spot.attention;
    }
    return box;
  }

  // `held` fits in `size`.
  [[nodiscard]] Box best(Size size, std::optional<Box> held) const {
    const auto starts = [](int length, int room, int first, int end) {
      constexpr int kPlaces = 128;
      const int least = std::max(0, end - length);
      const int span = std::min(first, room - length) - least;
      const int steps = std::min(span, kPlaces);
      std::vector<int> places = {least + span / 2};  // It wins a tie.
      for (int i = 0; i <= steps && span > 0; ++i)
        places.push_back(least + static_cast<int>(std::int64_t{span} * i / steps));
      return places;
    };
    const Box inner =
        held.value_or(Box{picture_.width, picture_.height, -picture_.width, -picture_.height});
    const std::vector<int> lefts = starts(size.width, picture_.width, inner.x, inner.right());
    Box chosen;
    double highest = -std::numeric_limits<double>::infinity();
    for (const int y : starts(size.height, picture_.height, inner.y, inner.bottom())) {
      for (const int x : lefts) {
        const Box box{x, y, size.width, size.height};
        if (const double own = score(box); own > highest + 1e-9) {
          chosen = box;
          highest = own;
        }
      }
    }
    return chosen;
  }

 private:
  [[nodiscard]] double score(Box box) const {
    double total = std::lerp(attention(box), peaks_.within(box), kPeakWeight);
    double weight = 1e-9;
    Point off;
    for (const auto& [spot, share, lift] : spots_) {
      const Size most{std::min(spot.width, box.width), std::min(spot.height, box.height)};
      const double inside =
          static_cast<double>(overlap(spot, box).size().area()) / static_cast<double>(most.area());
      const double compact = std::clamp(lift / kCompactLift - 1, 0.0, 1.0);
      const double intact = std::pow(inside, 8);
      // Most of a face is worth less than none of it.
      total -= compact * 1.5 * share * (inside - intact);
      if (lift == sharpest_ && box.height < picture_.height) total += compact * intact * kHeadWorth;
      weight += share * inside;
      off.x += share * inside * (spot.x + spot.width / 2.0 - box.x - box.width / 2.0) / box.width;
      off.y +=
          share * inside * (spot.y + spot.height / 2.0 - box.y - box.height / 2.0) / box.height;
    }
    return total - kOffCentreCost * 4 * (off.x * off.x + off.y * off.y) / (weight * weight);
  }

  Size picture_;
  std::vector<HotSpot> spots_;
  BoxSums sums_;
  BoxSums peaks_;
  double sharpest_ = std::ranges::max(spots_, {}, &HotSpot::lift).lift;
};

Point object_position(Box box, Size cover, Size picture) {
  const auto along = [](int start, int length, int shown, int whole) {
    if (shown == whole) return 50.0;
    return std::clamp(100 * (start + (length - shown) / 2.0) / (whole - shown), 0.0, 100.0);
  };
  return {along(box.x, box.width, cover.width, picture.width),
          along(box.y, box.height, cover.height, picture.height)};
}

}  // namespace

std::string Crop::css() const {
  return std::format("{:.1f}% {:.1f}%", object_position.x, object_position.y);
}

void CropOptions::check(Size picture) const {
  if (shapes.empty())
    fail(ErrorCode::invalid_argument, "there is no shape to crop to. Give an aspect or a size.");
  for (const Box& box : keep) require_inside(box, picture, "the box to keep ");
  const Box kept = around_all(keep).value_or(Box());
  for (const CropShape& shape : shapes) {
    if (!std::isfinite(shape.width + shape.height) || std::min(shape.width, shape.height) <= 0) {
      fail(ErrorCode::invalid_argument, "a crop cannot be ", shape.name(), ". Give sides above 0.");
    }
    if (const Size most = largest(shape, picture);
        kept.width > most.width || kept.height > most.height) {
      fail(ErrorCode::invalid_argument, "what is to be kept spans ", to_string(kept),
           ", and the largest ", shape.name(), " box is ", most,
           ". Keep less, or choose another shape.");
    }
  }
}

std::vector<Crop> find_crops(const Prediction& prediction, const Image& image,
                             const CropOptions& options) {
  const Size picture = prediction.size();
  options.check(picture);
  const Framer framer(prediction);
  const std::optional<Box> kept = around_all(options.keep);
  std::optional<Box> subject;
  if (options.zoom) {
    subject = grown(content_on_backdrop(image).value_or(framer.subject()), kZoomMargin, picture);
    if (kept) subject = around(*subject, *kept);
  }

  std::vector<Crop> crops;
  for (const CropShape& shape : options.shapes) {
    const Size most = largest(shape, picture);
    Size size = most;
    std::optional<Box> held = kept;
    if (subject) {
      const double share = std::max(
          {kClosestZoom, 1.0 * subject->width / most.width, 1.0 * subject->height / most.height});
      size = {rounded(share * most.width, most.width), rounded(share * most.height, most.height)};
      if (share <= 1) held = subject;
    }
    const Box box = framer.best(size, held);
    crops.push_back({box, framer.attention(box), object_position(box, most, picture)});
  }
  return crops;
}

std::string encode_crop(const Image& image, const Crop& crop, const CropShape& shape,
                        FileFormat format) {
  const Size exact{static_cast<int>(shape.width), static_cast<int>(shape.height)};
  return image.encode_part(crop.box, shape.is_size ? exact : crop.box.size(), format);
}

}  // namespace fovea
