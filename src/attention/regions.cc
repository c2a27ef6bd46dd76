#include "fovea/regions.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>

#include "attention/boxes.h"
#include "attention/region_index.h"
#include "attention/shares.h"
#include "core/resample.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

std::vector<Box> screens_of(Size page, Size viewport) {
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

}  // namespace

std::vector<NamedBox> RegionOptions::regions_for(const fs::path& picture, Size size) const {
  if (viewport) screens_of(size, *viewport);
  std::vector<NamedBox> own;
  std::set<std::string> names;
  for (const std::size_t place : RegionIndex(regions).of(picture)) {
    const NamedBox& region = regions[place];
    require_inside(region.box, size, "the region " + region.name + '=');
    if (!names.insert(region.name).second) {
      fail(ErrorCode::invalid_argument, "two regions are called ", region.name,
           ". Give each a name of its own.");
    }
    own.push_back(region);
  }
  return own;
}

std::vector<Region> measure_regions(const Prediction& prediction,
                                    const std::vector<NamedBox>& boxes) {
  constexpr std::size_t kMostSpots = 10;
  const Size size = prediction.size();
  std::vector<Region> regions;
  const auto add = [&](const std::string& name, Box box, double attention) {
    regions.push_back(
        {name, box, std::min(1.0, attention), lift_of(attention, box, size), boxes.empty()});
  };
  if (boxes.empty()) {
    for (const HotSpot& spot : hot_spots(prediction)) {
      if (regions.size() < kMostSpots)
        add(message("spot ", regions.size() + 1), spot.box, spot.attention);
    }
    return regions;
  }
  const BoxSums sums(prediction.grid(), size);
  for (const NamedBox& region : boxes) {
    require_inside(region.box, size, "the region " + region.name + '=');
    add(region.name, region.box, sums.within(region.box));
  }
  return regions;
}

std::vector<Screen> measure_screens(const Predictor& predictor, const Image& page,
                                    const Prediction& whole, Size viewport,
                                    const std::vector<NamedBox>& boxes,
                                    const PredictOptions& options) {
  const std::vector<Box> places = screens_of(page.size(), viewport);
  const Size input = predictor.input_size(places.front().size());
  const double scale = static_cast<double>(input.height) / places.front().height;
  const Rgb scaled =
      page.rgb({input.width,
                std::max(input.height, static_cast<int>(std::lround(scale * page.size().height)))});
  const BoxSums sums(whole.grid(), whole.size());

  std::vector<Screen> screens;
  for (const Box& place : places) {
    Screen& screen = screens.emplace_back(place, std::min(1.0, sums.within(place)));
    std::vector<NamedBox> showing;
    for (NamedBox region : boxes) {
      region.box = overlap(region.box, place);
      region.box.y -= place.y;
      if (region.box.height > 0) showing.push_back(region);
    }
    if (showing.empty() && !boxes.empty()) continue;
    const int top =
        std::min(static_cast<int>(std::lround(scale * place.y)), scaled.size.height - input.height);
    const Prediction seen = predictor.predict(
        Image::from_pixels(cropped(scaled, {0, top, input.width, input.height})), options);
    screen.regions = measure_regions({seen.grid(), place.size()}, showing);
    for (Region& region : screen.regions) region.box.y += place.y;
  }
  return screens;
}

}  // namespace fovea
