// What a crop should show whole or not at all.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "fovea/prediction.h"
#include "imgproc/integral_image.h"

namespace fovea {

struct Subject {
  enum class Kind : std::uint8_t {
    head,
    text,
    foreground,  // All that stands on a plain background.
    hot_spot,    // One that is on no head and no text.
  };

  Kind kind;
  Box box;     // Within the picture.
  Box framed;  // The same with a margin, such as headroom.
  double attention = 0;
  // Up to 1: how sure it is to be one thing that a viewer would notice, and not a broad area.
  double confidence = 1;
};

class Subjects {
 public:
  // `small` is the picture at a few hundred pixels, or empty.
  Subjects(const Prediction& prediction, const Rgb& small);

  [[nodiscard]] const std::vector<Subject>& all() const { return all_; }
  [[nodiscard]] double attention(Box box) const;
  [[nodiscard]] Box main() const { return main_; }  // What a zoom holds.

  [[nodiscard]] bool cuts(Box box) const { return find_cut(box).has_value(); }
  [[nodiscard]] Box grow_until_uncut(Box box) const;

 private:
  void add_heads(const std::vector<Head>& heads);
  void add_text(const Rgb& small);
  void add_hot_spots(const Prediction& prediction);
  [[nodiscard]] Box bound_main() const;
  [[nodiscard]] std::optional<Box> find_cut(Box box) const;  // One that matters, framed.

  Size picture_;
  IntegralImage density_;
  std::vector<Subject> all_;
  Box main_;
};

// The fraction of `part` that is in `box`.
double fraction_inside(Box part, Box box);

}  // namespace fovea
