#include "fovea/attention.h"

#include <algorithm>
#include <cstddef>
#include <set>

#include "attention/hot_spots.h"
#include "attention/region_index.h"
#include "attention/screens.h"
#include "imgproc/boxes.h"
#include "imgproc/integral_image.h"

namespace fovea {

namespace fs = std::filesystem;

NamedBox NamedBox::parse(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string_view::npos || equals == 0)
    fail_to_parse(text, "a region. Give NAME=X,Y,W,H, as in logo=40,20,300,120");
  return {std::string(text.substr(0, equals)), parse_box(text.substr(equals + 1))};
}

std::vector<NamedBox> RegionOptions::regions_for(const fs::path& picture, Size size) const {
  if (viewport) divide_into_screens(size, *viewport);
  std::vector<NamedBox> own;
  std::set<std::string> names;
  for (const std::size_t index : RegionIndex(regions).find(picture)) {
    const NamedBox& region = regions[index];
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
        {name, box, std::min(1.0, attention), compute_lift(attention, box, size), boxes.empty()});
  };
  if (boxes.empty()) {
    for (const HotSpot& spot : find_hot_spots(prediction)) {
      if (regions.size() < kMostSpots)
        add(message("spot ", regions.size() + 1), spot.box, spot.attention);
    }
    return regions;
  }
  const IntegralImage sums(prediction.grid(), size);
  for (const NamedBox& region : boxes) {
    require_inside(region.box, size, "the region " + region.name + '=');
    add(region.name, region.box, sums.sum(region.box));
  }
  return regions;
}

}  // namespace fovea
