// Finds and reads stored saliency maps.
#pragma once

#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "fovea/dataset.h"
#include "fovea/raster.h"

namespace fovea {

// A grey picture or an .npy file. Throws Error if a value is not finite.
Field read_map(const std::filesystem::path& file);

// Throws Error for maps that have their pictures' shapes on their sides. Maps of one size for all
// pictures may have any shape.
void require_upright_maps(
    const std::vector<std::pair<const Stimulus*, std::filesystem::path>>& maps);

// A folder of maps that are named after their pictures.
class MapFolder {
 public:
  explicit MapFolder(std::filesystem::path folder);
  // Unless there is exactly one, the first is empty and the second throws Error.
  [[nodiscard]] std::filesystem::path find(const Stimulus& stimulus) const;
  [[nodiscard]] std::filesystem::path file_for(const Stimulus& stimulus) const;

 private:
  [[nodiscard]] std::filesystem::path stem_for(const Stimulus& stimulus) const;

  std::filesystem::path folder_;
  std::multimap<std::filesystem::path, std::filesystem::path> by_stem_;
};

}  // namespace fovea
