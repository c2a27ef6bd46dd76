#include "predict/screens.h"

#include <algorithm>
#include <cmath>

#include "attention/screens.h"
#include "base/limits.h"
#include "fovea/regions.h"
#include "imgproc/boxes.h"
#include "imgproc/integral_image.h"
#include "imgproc/resample.h"

namespace fovea {

ScreenPlan plan_screens(const Predictor& predictor, Size page, Size viewport) {
  const std::vector<Box> places = divide_into_screens(page, viewport);
  const Size own = places.front().size();
  const Size input = predictor.input_size(own);
  if (places.size() * input.area() > limits::kScreenPixels) {
    fail(ErrorCode::too_large, "with a viewport of ", viewport, ", the screens of this ", page,
         " page are over the limit of ", limits::kScreenPixels / 1'000'000,
         " megapixels at the model's scale. Cut the page into parts.");
  }
  if (input.area() > own.area()) return {places, input, own, page};
  const double height = std::round(static_cast<double>(input.height) / own.height * page.height);
  return {places, input, input, {input.width, std::max(input.height, static_cast<int>(height))}};
}

std::vector<Screen> measure_screens(const Predictor& predictor, const Image& page,
                                    const Prediction& whole, Size viewport,
                                    const std::vector<NamedBox>& boxes,
                                    const PredictOptions& options) {
  const ScreenPlan plan = plan_screens(predictor, page.size(), viewport);
  const auto [width, height] = plan.screen;
  const double scale = static_cast<double>(height) / plan.places.front().height;
  const Rgb scaled = page.rgb(plan.page);
  const IntegralImage sums(whole.grid(), whole.size());

  std::vector<Screen> screens;
  for (const Box& place : plan.places) {
    Screen& screen = screens.emplace_back(place, std::min(1.0, sums.sum(place)));
    std::vector<NamedBox> visible;
    for (NamedBox region : boxes) {
      region.box = intersection(region.box, place);
      region.box.y -= place.y;
      if (region.box.height > 0) visible.push_back(region);
    }
    if (visible.empty() && !boxes.empty()) continue;
    const int top =
        std::min(static_cast<int>(std::lround(scale * place.y)), scaled.size.height - height);
    const Prediction seen =
        predictor.predict(Image::from_pixels(crop_box(scaled, {0, top, width, height})), options);
    screen.regions = measure_regions({seen.grid(), place.size()}, visible);
    for (Region& region : screen.regions) region.box.y += place.y;
  }
  return screens;
}

}  // namespace fovea
