// Recorded gaze: fixations, and the scanpaths that they make.
#pragma once

#include <optional>
#include <vector>
#include "fovea/geometry.h"

namespace FOVEA_API fovea {

struct Fixation {
  Point point;        // In the picture's pixels. It may be outside it.
  int observer = -1;  // An index into Dataset::observers, or -1 if it is not known.
  int trial = -1;     // It tells one observer's viewings apart. -1 if it is not known.
  std::optional<float> onset_ms = {};  // From the trial's start.
  std::optional<float> duration_ms = {};
  bool starts_trial = false;  // If not, it may only be unknown.
};

// One observer's fixations on one picture in one trial, in order of time.
using Scanpath = std::vector<Fixation>;

}  // namespace FOVEA_API fovea
