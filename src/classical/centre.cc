// The prior that ignores the picture: a kernel density estimate of the training fixations.

#include <algorithm>

#include "base/fail.h"
#include "classical/methods.h"
#include "graph/weights.h"

namespace fovea::classical {

Method centre(const Weights& learned) {
  const Map density =
      to_map(find_weight(learned, kCentreDensity, {kCentreGrid.height, kCentreGrid.width}));
  if (std::ranges::min(density.values) < 0) fail(ErrorCode::corrupt, "its density is negative");
  // The picture is still decoded, so that a damaged one is an error with every model.
  return {[](Size) { return Size{32, 32}; }, [density](const Rgb&, int) { return Map(density); }};
}

}  // namespace fovea::classical
