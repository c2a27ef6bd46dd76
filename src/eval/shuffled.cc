#include "eval/shuffled.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/random.h"

namespace fovea {
namespace {

WeightedPixels nonzero(const std::vector<double>& weights) {
  WeightedPixels pixels;
  for (std::size_t pixel = 0; pixel < weights.size(); ++pixel) {
    if (weights[pixel] != 0) pixels.push_back({pixel, weights[pixel]});
  }
  return pixels;
}

}  // namespace

std::shared_ptr<const WeightedPixels> ShuffledFixations::all(Size size) {
  const std::scoped_lock lock(mutex_);
  if (size != cached_size_) {
    std::vector<double> counts(size.area());
    for (const Gaze& gaze : pictures_) {
      for (const Point point : gaze.fixations) counts[pixel_index(point, gaze.size, size)] += 1;
    }
    cached_ = std::make_shared<const WeightedPixels>(nonzero(counts));
    cached_size_ = size;
  }
  return cached_;
}

WeightedPixels ShuffledFixations::sample_negatives(std::size_t picture) const {
  constexpr std::size_t kPicturesADraw = 10;
  const std::size_t others = std::min(kPicturesADraw, pictures_.size() - 1);
  const int draws = others + 1 == pictures_.size() ? 1 : 100;
  const Size size = pictures_[picture].size;

  Random random(0, picture);
  std::vector<double> weights(size.area());
  std::vector<bool> taken(size.area());
  for (int draw = 0; draw < draws; ++draw) {
    std::set<std::size_t> chosen = {picture};
    while (chosen.size() <= others) chosen.insert(random.below(pictures_.size()));
    chosen.erase(picture);

    std::vector<std::size_t> pixels;
    for (const std::size_t other : chosen) {
      for (const Point point : pictures_[other].fixations) {
        const std::size_t pixel = pixel_index(point, pictures_[other].size, size);
        if (!taken[pixel]) pixels.push_back(pixel);
        taken[pixel] = true;
      }
    }
    for (const std::size_t pixel : pixels) {
      weights[pixel] += 1 / static_cast<double>(pixels.size());
      taken[pixel] = false;
    }
  }
  return nonzero(weights);
}

}  // namespace fovea
