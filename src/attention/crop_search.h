// The objective of a crop, and a sliding-window search for its maximum.
#pragma once

#include <optional>

#include "attention/subjects.h"
#include "imgproc/integral_image.h"

namespace fovea {

// docs/cropping.md describes the objective.
class CropSearch {
 public:
  CropSearch(const Prediction& prediction, const Subjects& subjects);  // Which outlive this.

  // The best box of `size` that holds `held`, which fits in it.
  [[nodiscard]] Box best(Size size, std::optional<Box> held) const;

 private:
  Size picture_;
  const Subjects* subjects_;
  IntegralImage squared_density_;
};

}  // namespace fovea
