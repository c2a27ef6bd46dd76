// The features of Judd et al. 2009.
#pragma once

#include <vector>

#include "fovea/raster.h"

namespace fovea::classical {

inline constexpr Size kJuddGrid = {200, 200};
inline constexpr int kJuddFeatures = 29;

// Judd's 33 features, less the horizon and the detectors of cars, people and faces. `input` is
// itti's.
std::vector<Map> judd_features(const Rgb& input);

}  // namespace fovea::classical
