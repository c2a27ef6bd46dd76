// Pictures for HTML reports, which a batch draws while it has them decoded.
#pragma once

#include <format>
#include <string>
#include <string_view>
#include "fovea/image.h"
#include "fovea/prediction.h"

namespace fovea {

inline std::string percent(double fraction) { return std::format("{:.1f}%", 100 * fraction); }

// The picture under its heat map, shrunk to fit in `most`.
std::string html_overlay(const Prediction& heat, const Image& image, Size most,
                         std::string_view what);

}  // namespace fovea
