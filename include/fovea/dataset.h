#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fovea/raster.h"

namespace fovea {

// A picture, and where people looked in it.
struct Stimulus {
  std::string name;  // The file's stem, or its whole name if two files share a stem.
  std::filesystem::path image;
  Size size;
  std::vector<Point> fixations;  // All inside the picture.
  std::filesystem::path map;     // For a set that has maps in place of fixations. Otherwise empty.

  [[nodiscard]] bool has_gaze() const { return !fixations.empty() || !map.empty(); }
};

// A folder in fovea's layout: see docs/data.md. Pictures stay on disk.
struct Dataset {
  std::filesystem::path folder;
  std::string name;
  std::optional<double> sigma_px;     // The Gaussian that turns fixations into a map.
  std::vector<Stimulus> stimuli;      // By file name. At least one has gaze.
  std::size_t dropped_fixations = 0;  // Those that fell outside their picture.

  // Throws Error, with the file and line, for anything that might be misread.
  static Dataset open(const std::filesystem::path& folder);
};

}  // namespace fovea
