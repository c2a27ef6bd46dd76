#include "eval/shuffled.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/random.h"

namespace fovea {
namespace {

Spots nonzero(const std::vector<double>& weights) {
  Spots spots;
  for (std::size_t pixel = 0; pixel < weights.size(); ++pixel) {
    if (weights[pixel] != 0) spots.push_back({pixel, weights[pixel]});
  }
  return spots;
}

}  // namespace

std::shared_ptr<const Spots> ShuffledFixations::all(Size size) {
  const std::scoped_lock lock(mutex_);
  if (size != kept_size_) {
    std::vector<double> counts(size.area());
    for (const Gaze& gaze : pictures_) {
      for (const Point point : gaze.fixations) counts[pixel_of(point, gaze.size, size)] += 1;
    }
    kept_ = std::make_shared<const Spots>(nonzero(counts));
    kept_size_ = size;
  }
  return kept_;
}

Spots ShuffledFixations::drawn_for(std::size_t picture) const {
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
        const std::size_t pixel = pixel_of(point, pictures_[other].size, size);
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
