// Recognises a picture after it has been resized, stretched or saved again. A crop or a mirror
// image is another picture. docs/model-files.md defines the hash, which stored files depend on.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "fovea/raster.h"

namespace fovea {

// A DCT hash (Zauner 2010) of 256 bits.
using PerceptualHash = std::array<std::uint64_t, 4>;

inline constexpr Size kHashedSize = {64, 64};

// `thumbnail` is the whole picture, stretched to kHashedSize.
PerceptualHash perceptual_hash(const Rgb& thumbnail);

bool is_same_picture(const PerceptualHash& a, const PerceptualHash& b);

// The pictures that a model learned from, itself or through another model.
struct TrainingPictures {
  std::vector<PerceptualHash> hashes = {};  // Sorted, and each once.
  bool complete = true;  // False if some were learned by a model file that does not record them.

  void add(const TrainingPictures& more);
  [[nodiscard]] bool contains(const PerceptualHash& picture) const;
};

}  // namespace fovea
