#pragma once

#include <optional>

#include "fovea/image.h"

namespace fovea {

// The box around all that stands on a plain background, which may shade from top to bottom. Nothing
// if the picture's edges are not plain, or if nothing stands there.
std::optional<Box> content_on_backdrop(const Image& image);

}  // namespace fovea
