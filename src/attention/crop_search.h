// The objective of a crop, and a sliding-window search for its maximum.
#pragma once

#include <optional>
#include <vector>
#include "attention/hot_spots.h"
#include "imgproc/integral_image.h"

namespace fovea {

// A box scores the attention in it, less a penalty for each compact hot spot that an edge cuts
// through, and a small one for a subject that is off its centre.
class CropSearch {
 public:
  explicit CropSearch(const Prediction& prediction);

  [[nodiscard]] double attention(Box box) const;
  [[nodiscard]] Box subject() const;  // Round the main hot spots.
  // The best box of `size` that holds `held`, which fits in it.
  [[nodiscard]] Box best(Size size, std::optional<Box> held) const;

 private:
  [[nodiscard]] double score(Box box) const;

  Size picture_;
  std::vector<HotSpot> spots_;
  IntegralImage density_;
  IntegralImage squared_density_;
  double highest_lift_;
};

}  // namespace fovea
