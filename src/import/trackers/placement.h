// Converts fixations from a tracker's coordinates to their pictures' pixels.
#pragma once

#include <vector>

#include "dataset/study.h"
#include "import/trackers/matching.h"

namespace fovea {

// Adds the exports' fixations to `study`, in the pixels of their pictures.
void place_on_pictures(const std::vector<ReadExport>& exports, const ImportOptions& options,
                       Study& study);

}  // namespace fovea
