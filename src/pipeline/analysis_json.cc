#include "pipeline/analysis_json.h"

#include <nlohmann/json.hpp>

namespace fovea {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Size, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Point, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Box, x, y, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Head, box, score)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Crop, box, attention, object_position, is_cut, is_padded)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, name, box, attention, lift, is_hot_spot)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Screen, box, attention, regions)

void to_json(nlohmann::json& json, const Analysis& analysis) {
  const auto& [size, focus, crops, regions, screens, has_more_frames, heads] = analysis;
  json = nlohmann::json::array({size, focus, crops, regions, screens, has_more_frames, heads});
}

void from_json(const nlohmann::json& json, Analysis& analysis) {
  analysis = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4), json.at(5), json.at(6)};
}

}  // namespace fovea
