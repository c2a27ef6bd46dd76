#pragma once

#include <filesystem>
#include <map>

#include "fovea/dataset.h"
#include "fovea/raster.h"

namespace fovea {

// A grey picture or an .npy file. Throws Error if a value is not finite.
Field read_map(const std::filesystem::path& file);

// A folder of maps that are named after their pictures.
class MapFolder {
 public:
  explicit MapFolder(std::filesystem::path folder);
  // Throws Error unless there is exactly one.
  [[nodiscard]] std::filesystem::path file_for(const Stimulus& stimulus) const;

 private:
  std::filesystem::path folder_;
  std::multimap<std::filesystem::path, std::filesystem::path> by_stem_;
};

}  // namespace fovea
