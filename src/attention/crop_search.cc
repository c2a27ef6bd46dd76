#include "attention/crop_search.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include "imgproc/boxes.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

// Gaze gathers in the middle of a face or a thing, which reaches this far past its hot spot.
constexpr double kSpotMargin = 0.35;
// The subject is the hot spots that have this fraction of all the spots' attention.
constexpr double kSubjectFraction = 0.75;
// A hot spot with twice this lift is one thing, such as a face, and one with less than it is an
// area that may be cut.
constexpr double kCompactLift = 10;

// The score's weights, where all attention counts 1.
// Of the squared density, so that peaks outweigh broad areas.
constexpr double kPeakWeight = 0.2;
// Of the attention that a cut spot keeps. Above 1, most of a face is worth less than none of it.
constexpr double kCutPenalty = 1.5;
// A body can hold more attention than the face above it, but the face is the sharpest spot. A box
// that can move up and down gains this much by holding that spot.
constexpr double kHeadBonus = 0.5;
// For a subject half a side off the centre. It grows with the square of the distance.
constexpr double kOffCentrePenalty = 0.07;

Map square_and_normalise(Map density) {
  for (float& value : density.values) value *= value;
  normalise(density);
  return density;
}

// Where a side of `length` may start, to lie within [0, room) and hold [first, end).
std::vector<int> candidate_starts(int length, int room, int first, int end) {
  constexpr int kMostSteps = 128;
  const int least = std::max(0, end - length);
  const int span = std::min(first, room - length) - least;
  const int steps = std::min(span, kMostSteps);
  std::vector<int> starts = {least + span / 2};  // It wins a tie.
  for (int i = 0; i <= steps && span > 0; ++i)
    starts.push_back(least + static_cast<int>(std::int64_t{span} * i / steps));
  return starts;
}

// The fraction of `spot` that is in `box`, of as much as a box of that size could hold.
double coverage(Box spot, Box box) {
  const Size most{std::min(spot.width, box.width), std::min(spot.height, box.height)};
  return static_cast<double>(intersection(spot, box).size().area()) /
         static_cast<double>(most.area());
}

Point centre(Box box) { return {box.x + box.width / 2.0, box.y + box.height / 2.0}; }

}  // namespace

CropSearch::CropSearch(const Prediction& prediction)
    : picture_(prediction.size()),
      spots_(find_hot_spots(prediction)),
      density_(prediction.grid(), picture_),
      squared_density_(square_and_normalise(prediction.grid()), picture_),
      highest_lift_(std::ranges::max(spots_, {}, &HotSpot::lift).lift) {
  for (HotSpot& spot : spots_) spot.box = expand(spot.box, kSpotMargin, picture_);
}

double CropSearch::attention(Box box) const { return std::min(1.0, density_.sum(box)); }

Box CropSearch::subject() const {
  double wanted = 0;
  for (const HotSpot& spot : spots_) wanted += kSubjectFraction * spot.attention;
  Box box = spots_.front().box;
  for (const HotSpot& spot : spots_) {
    if (wanted > 0) box = bounding_box(box, spot.box);
    wanted -= spot.attention;
  }
  return box;
}

Box CropSearch::best(Size size, std::optional<Box> held) const {
  // With nothing to hold, an inside-out box allows every start.
  const Box inner =
      held.value_or(Box{picture_.width, picture_.height, -picture_.width, -picture_.height});
  const std::vector<int> lefts =
      candidate_starts(size.width, picture_.width, inner.x, inner.right());
  Box chosen;
  double highest = -std::numeric_limits<double>::infinity();
  for (const int y : candidate_starts(size.height, picture_.height, inner.y, inner.bottom())) {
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

double CropSearch::score(Box box) const {
  double total = std::lerp(attention(box), squared_density_.sum(box), kPeakWeight);
  double kept = 1e-9;  // The spots' attention within the box,
  Point offset;        // and its moment about the centre, in sides of the box.
  for (const HotSpot& spot : spots_) {
    const double inside = coverage(spot.box, box);
    const double intact = std::pow(inside, 8);  // Near 1 only if it is hardly cut.
    const double compactness = std::clamp(spot.lift / kCompactLift - 1, 0.0, 1.0);
    const double cut_attention = spot.attention * (inside - intact);
    total -= kCutPenalty * compactness * cut_attention;
    if (spot.lift == highest_lift_ && box.height < picture_.height)
      total += kHeadBonus * compactness * intact;

    const double weight = spot.attention * inside;
    kept += weight;
    offset.x += weight * (centre(spot.box).x - centre(box).x) / box.width;
    offset.y += weight * (centre(spot.box).y - centre(box).y) / box.height;
  }
  const double squared_half_sides = 4 * (offset.x * offset.x + offset.y * offset.y) / (kept * kept);
  return total - kOffCentrePenalty * squared_half_sides;
}

}  // namespace fovea
