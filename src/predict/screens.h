// Plans the sizes at which a long page and its screens are decoded. Throws Error past a limit.
#pragma once

#include <vector>

#include "fovea/predictor.h"

namespace fovea {

struct ScreenPlan {
  std::vector<Box> places;
  Size input;   // What the model sees of each.
  Size screen;  // One of them, as it is cut from the decoded page.
  Size page;    // As it is decoded: at the model's scale, unless that would enlarge it.
};

ScreenPlan plan_screens(const Predictor& predictor, Size page, Size viewport);

}  // namespace fovea
