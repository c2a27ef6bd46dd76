// Every term is continuous in the box and in the prediction, so that a small change in either
// seldom moves a crop far.
#include "attention/crop_search.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include "imgproc/boxes.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

using Kind = Subject::Kind;

// The objective's weights, where all attention counts 1.
// Of the squared density, so that peaks outweigh broad areas.
constexpr double kPeakWeight = 0.2;
// Of the attention that a cut subject keeps. Above 1, most of it is worth less than none of it.
constexpr double kCutTextPenalty = 1.5;
constexpr double kCutPenalty = 0.7;
constexpr double kTightHeadPenalty = 0.1;  // The same, for a head without its margins.
// For cutting any head, however little attention it has.
constexpr double kCutHeadPenalty = 0.7;
// Times a head's prominence: for its body without it, and for it without its shoulders.
constexpr double kHeadlessPenalty = 1.5;
constexpr double kShoulderPenalty = 0.1;
// A body can hold more attention than the head above it. A box that can move up and down gains this
// much by holding the heads, or without any, the sharpest hot spot.
constexpr double kHeadBonus = 0.5;
// For subjects that are half a side from their place. It grows with the square of the distance.
constexpr double kOffCentrePenalty = 0.07;
// For the whole picture's width or height. It settles near-ties, to the left and to the top.
constexpr double kTieBreak = 0.01;

constexpr double kLeastAttention = 0.2;  // Of the most that any box holds.

constexpr double kEyesInHead = 0.48;  // From the top of the hair.
constexpr double kEyesInBox = 0.4;

Map square_and_normalise(Map density) {
  for (float& value : density.values) value *= value;
  normalise(density);
  return density;
}

// Where a side of `length` may start, to lie within [0, room) and hold [first, end).
std::vector<int> candidate_starts(int length, int room, int first, int end, int most_steps) {
  const int least = std::max(0, end - length);
  const int span = std::min(first, room - length) - least;
  const int steps = std::min(span, most_steps);
  std::vector<int> starts = {least + span / 2};  // It wins a tie.
  for (int i = 0; i <= steps && span > 0; ++i)
    starts.push_back(least + static_cast<int>(std::int64_t{span} * i / steps));
  return starts;
}

Point centre(Box box) { return {box.x + box.width / 2.0, box.y + box.height / 2.0}; }

// The fraction of `part` that is in `box`, of as much as a box of that size could hold.
double coverage(Box part, Box box) {
  const Size most{std::min(part.width, box.width), std::min(part.height, box.height)};
  return static_cast<double>(intersection(part, box).size().area()) /
         static_cast<double>(most.area());
}

// As much of a framed head as `size` can hold. First the margins go, and then it is framed on the
// eyes.
Box fit_head(const Subject& head, Size size) {
  Box fitted = head.framed;
  if (fitted.width > size.width) {
    fitted.x = head.box.x + (head.box.width - size.width) / 2;
    fitted.width = size.width;
  }
  if (const int spare = size.height - head.box.height; fitted.height > size.height) {
    const double eyes = head.box.y + kEyesInHead * head.box.height;
    const double top = spare >= 0 ? head.box.y - 0.6 * spare
                                  : std::max<double>(head.box.y, eyes - kEyesInBox * size.height);
    fitted.y = std::max(head.framed.y, static_cast<int>(top));
    fitted.height = size.height;
  }
  return fitted;
}

// That an edge of `box` is well within the true head, given the error in the one that was found.
double chance_of_cut(Box head, Box box) {
  constexpr double kError = 0.2;  // In sides of the head.
  constexpr double kHarmless = 0.05;
  // Signed, so that it goes on past 0 and 1 as an edge moves away.
  const auto shown = [](int start, int length, int from, int to) {
    return std::min(to - start, start + length - from) / static_cast<double>(length);
  };
  const double across = shown(head.x, head.width, box.x, box.right());
  const double down = shown(head.y, head.height, box.y, box.bottom());
  const double least = std::min(across, down);
  const double depth = std::min(least, 1 - least) - kHarmless;
  return std::clamp(0.5 + depth / (2 * kError), 0.0, 1.0);
}

// A subject, as it counts for boxes of one size.
struct Term {
  const Subject* subject;
  Box wanted;
  Box core = {};  // Of a head: that part of it which is wanted.
  Box body = {};
  double share = 0;  // Of kHeadBonus.
};

class Objective {
 public:
  Objective(const Subjects& subjects, const IntegralImage& squared_density, Size picture, Size size)
      : subjects_(&subjects), squared_density_(&squared_density), picture_(picture) {
    double all_shares = 1e-3;
    for (const Subject& subject : subjects.all()) {
      // It will be cut anyway, and what it is made of should decide where.
      if (subject.kind == Kind::foreground &&
          (subject.box.width > size.width || subject.box.height > size.height))
        continue;
      Term& term = terms_.emplace_back(&subject, subject.framed);
      const double salience = subject.confidence * subject.attention;
      if (subject.kind == Kind::hot_spot) {
        term.share = 0.3 * subject.confidence * std::pow(squared_density.sum(subject.box), 2) *
                     std::min(1.0, 10 * salience);
      } else if (subject.kind == Kind::head) {
        const Box head = subject.box;
        term.wanted = fit_head(subject, size);
        term.core = intersection(head, term.wanted);
        term.body = intersection(
            {head.x - 5 * head.width / 4, head.bottom(), 7 * head.width / 2, 4 * head.height},
            full_box(picture));
        term.share = salience * std::sqrt(salience);
      }
      all_shares += term.share;
    }
    for (Term& term : terms_) term.share /= all_shares;
  }

  double operator()(Box box) const {
    double total = std::lerp(subjects_->attention(box), squared_density_->sum(box), kPeakWeight);
    const Box reach = without_borders(box);
    double kept = 0.02;  // The subjects' attention within the box,
    Point offset;        // and its moment about their places, in sides of the box.
    for (const Term& term : terms_) {
      const double inside = coverage(term.wanted, box);
      total += score(term, inside, box, reach);
      const double weight = term.subject->attention * inside;
      const Point own = centre(term.subject->box);
      const double place = term.subject->kind == Kind::head ? kEyesInBox : 0.5;
      kept += weight;
      offset.x += weight * ((own.x - box.x) / box.width - 0.5);
      offset.y += weight * ((own.y - box.y) / box.height - place);
    }
    const double squared_half_sides =
        4 * (offset.x * offset.x + offset.y * offset.y) / (kept * kept);
    return total - kOffCentrePenalty * squared_half_sides -
           kTieBreak * (1.0 * box.x / picture_.width + 1.0 * box.y / picture_.height);
  }

 private:
  // An edge that lies on the picture's own cuts nothing, so it is moved far out.
  [[nodiscard]] Box without_borders(Box box) const {
    const int left = box.x == 0 ? -picture_.width : box.x;
    const int top = box.y == 0 ? -picture_.height : box.y;
    return {left, top, (box.right() == picture_.width ? 2 : 1) * box.right() - left,
            (box.bottom() == picture_.height ? 2 : 1) * box.bottom() - top};
  }

  [[nodiscard]] double score(const Term& term, double inside, Box box, Box reach) const {
    const Subject& subject = *term.subject;
    const double square = inside * inside;
    const double intact = square * square * square * square;  // Near 1 only if it is hardly cut.
    const double bonus = box.height < picture_.height ? kHeadBonus * term.share * intact : 0;
    const double cut_attention = subject.confidence * subject.attention * (inside - intact);
    if (subject.kind == Kind::text) return -kCutTextPenalty * cut_attention;
    if (subject.kind != Kind::head) return bonus - kCutPenalty * cut_attention;

    const double body = term.body.size().area() > 0 ? coverage(term.body, box) : inside;
    const double prominence =
        std::sqrt(subject.attention) + 2.0 * subject.box.height / picture_.height;
    // A body at the side is only a neighbour's shoulder.
    const double headless = body * (1 - inside) * (box.y > subject.box.y ? 1 : 0.25);
    const double shoulderless = box.height == picture_.height ? inside * (1 - body) : 0;
    const double penalty =
        kCutHeadPenalty * chance_of_cut(term.core, reach) +
        prominence * (kHeadlessPenalty * headless + kShoulderPenalty * shoulderless);
    return bonus - kTightHeadPenalty * cut_attention - subject.confidence * penalty;
  }

  const Subjects* subjects_;
  const IntegralImage* squared_density_;
  Size picture_;
  std::vector<Term> terms_;
};

}  // namespace

CropSearch::CropSearch(const Prediction& prediction, const Subjects& subjects)
    : picture_(prediction.size()),
      subjects_(&subjects),
      squared_density_(square_and_normalise(prediction.grid()), picture_) {}

Box CropSearch::best(Size size, std::optional<Box> held) const {
  // With nothing to hold, an inside-out box allows every start.
  const Box inner =
      held.value_or(Box{picture_.width, picture_.height, -picture_.width, -picture_.height});
  const int steps = size.width < picture_.width && size.height < picture_.height ? 32 : 192;
  const std::vector<int> lefts =
      candidate_starts(size.width, picture_.width, inner.x, inner.right(), steps);
  std::vector<Box> boxes;
  for (const int y :
       candidate_starts(size.height, picture_.height, inner.y, inner.bottom(), steps)) {
    for (const int x : lefts) boxes.push_back({x, y, size.width, size.height});
  }
  // Where every box with a subject cuts one, an empty wall is still no answer.
  const auto attention = [this](Box box) { return subjects_->attention(box); };
  const double least = kLeastAttention * attention(std::ranges::max(boxes, {}, attention));
  std::erase_if(boxes, [&](Box box) { return attention(box) < least; });

  const Objective objective(*subjects_, squared_density_, picture_, size);
  Box chosen;
  double highest = -std::numeric_limits<double>::infinity();
  for (const Box box : boxes) {
    if (const double own = objective(box); own > highest + 1e-9) {
      chosen = box;
      highest = own;
    }
  }
  return chosen;
}

}  // namespace fovea
