// Compression artefacts, as the perturbation for consistency regularisation.
#pragma once

#include "base/random.h"
#include "fovea/raster.h"

namespace fovea {

// Does to a picture one of the things that saving it does: lossy compression, a palette, or
// dithering. A person would take the result for the same picture, and so should the network.
Rgb degrade(Rgb picture, Random& random);

}  // namespace fovea
