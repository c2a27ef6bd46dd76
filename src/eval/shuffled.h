// Negatives for the shuffled AUC (Zhang et al. 2008).
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>

#include "metrics/fixation_maps.h"

namespace fovea {

// The negatives of the shuffled AUC: other pictures' fixations, moved onto the scored one.
class ShuffledFixations {
 public:
  // There are at least two pictures, and they outlive this.
  explicit ShuffledFixations(std::span<const Gaze> pictures) : pictures_(pictures) {}

  // For tuebingen: every fixation of the set, from which a picture takes away its own. The last
  // answer is kept, so scoring pictures in order of size passes over the set once for each size.
  std::shared_ptr<const WeightedPixels> all(Size size);

  // For mit: the distinct pixels of 10 other pictures. They are weighted so that one roc gives
  // the mean over 100 seeded draws.
  [[nodiscard]] WeightedPixels sample_negatives(std::size_t picture) const;

 private:
  std::span<const Gaze> pictures_;
  std::mutex mutex_;
  Size cached_size_;
  std::shared_ptr<const WeightedPixels> cached_;
};

}  // namespace fovea
