#include "fovea/regions.h"

#include <algorithm>
#include <cstddef>
#include <set>

#include "attention/hot_spots.h"
#include "attention/region_index.h"
#include "imgproc/boxes.h"
#include "predict/screens.h"

namespace fovea {

namespace fs = std::filesystem;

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

}  // namespace fovea
