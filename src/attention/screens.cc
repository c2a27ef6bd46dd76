#include "attention/screens.h"

#include <algorithm>
#include <cmath>
#include "base/fail.h"

namespace fovea {

std::vector<Box> divide_into_screens(Size page, Size viewport) {
  constexpr int kMostScreens = 200;
  const double exact = static_cast<double>(page.width) * viewport.height / viewport.width;
  const auto height = static_cast<int>(std::clamp<double>(std::round(exact), 1, page.height));
  if (viewport.width < 1 || viewport.height < 1 || (page.height - 1) / height >= kMostScreens) {
    fail(ErrorCode::invalid_argument, "a viewport of ", viewport, " makes more than ", kMostScreens,
         " screens of this ", page, " page. Give a taller one.");
  }
  std::vector<Box> screens;
  for (int top = 0; top < page.height; top += height)
    screens.push_back({0, std::min(top, page.height - height), page.width, height});
  return screens;
}

}  // namespace fovea
