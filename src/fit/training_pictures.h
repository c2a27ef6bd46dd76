// Records which pictures a fit has learned from.
#pragma once

#include <vector>

#include "base/parallel.h"
#include "fovea/dataset.h"
#include "fovea/image.h"
#include "model/perceptual_hash.h"

namespace fovea {

// Decodes each picture.
inline TrainingPictures hash_pictures(const std::vector<const Stimulus*>& pictures, int threads) {
  std::vector<PerceptualHash> hashes(pictures.size());
  parallel_for(hashes.size(), threads, [&](std::size_t i) {
    hashes[i] = perceptual_hash(Image::open(pictures[i]->image).rgb(kHashedSize));
  });
  return {hashes};
}

}  // namespace fovea
