#pragma once

#include <vector>

#include "fovea/predictor.h"

// How a long page is divided into what a window shows of it. Both calls throw Error past a limit.
namespace fovea {

std::vector<Box> screens_of(Size page, Size viewport);

struct ScreenPlan {
  std::vector<Box> places;
  Size input;   // What the model sees of each.
  Size screen;  // One of them, as it is cut from the decoded page.
  Size page;    // As it is decoded: at the model's scale, unless that would enlarge it.
};

ScreenPlan plan_screens(const Predictor& predictor, Size page, Size viewport);

}  // namespace fovea
