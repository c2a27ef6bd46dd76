// Segments a subject from a plain background.
#pragma once

#include <optional>

#include "fovea/raster.h"

namespace fovea {

inline constexpr Size kForegroundGrid = {128, 128};

// The box around all that stands on a plain background, which may shade from top to bottom. Nothing
// if the picture's edges are not plain, or if nothing stands there. `small` is the picture at
// kForegroundGrid.
std::optional<Box> find_foreground(const Rgb& small, Size picture);

}  // namespace fovea
