// The centre prior: a kernel density estimate of fixations, with its bandwidth chosen by
// cross-validation.

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/parallel.h"
#include "classical/methods.h"
#include "classical/operations.h"
#include "fit/classical_fit.h"

namespace fovea::classical {
namespace {

constexpr Size kGrid = kCentreGrid;
constexpr std::size_t kFolds = 10;

// A picture with only a map counts as one fixation.
Map fixation_histogram(const TrainingImage& image) {
  const Stimulus& stimulus = *image.stimulus;
  if (stimulus.fixations.empty()) {
    return Prediction(recorded_gaze(stimulus, {}).grid(), kGrid).density();
  }
  Map counts(kGrid);
  for (const Point p : stimulus.fixations) {
    counts.at(static_cast<int>(p.x / stimulus.size.width * kGrid.width),
              static_cast<int>(p.y / stimulus.size.height * kGrid.height)) += 1;
  }
  return counts;
}

// `width` is a fraction of each side.
Map estimate_density(const Map& counts, double width) {
  constexpr double kUniform = 1e-3;
  Map density = blur(counts, width * kGrid.width, Border::mirror);
  normalise(density);
  return elementwise(
      [](double p) { return std::lerp(p, 1.0 / static_cast<double>(kGrid.area()), kUniform); },
      density);
}

double held_out_likelihood(const std::vector<Map>& folds, double width) {
  double sum = 0;
  for (const Map& held_out : folds) {
    Map others;
    for (const Map& fold : folds) add_to(others, fold, &fold == &held_out ? 0 : 1);
    const Map density = estimate_density(others, width);
    for (std::size_t i = 0; i < kGrid.area(); ++i)
      sum += held_out.values[i] * std::log(density.values[i]);
  }
  return sum;
}

}  // namespace

Weights fit_centre(std::span<const TrainingImage> images, int threads) {
  if (images.size() < 2) {
    fail(ErrorCode::invalid_argument, "centre is fitted on pictures left out. Give at least two.");
  }
  std::vector<Map> folds(std::min(kFolds, images.size()));
  parallel_for(folds.size(), threads, [&](std::size_t fold) {
    for (std::size_t i = fold; i < images.size(); i += kFolds)
      add_to(folds[fold], fixation_histogram(images[i]));
  });
  std::array<double, 20> likelihoods{};
  const auto width = [](auto i) {
    return 0.005 * std::pow(0.3 / 0.005, static_cast<double>(i) / 19);
  };
  parallel_for(likelihoods.size(), threads,
               [&](std::size_t i) { likelihoods[i] = held_out_likelihood(folds, width(i)); });
  Map all;
  for (const Map& fold : folds) add_to(all, fold);
  const auto best = std::ranges::max_element(likelihoods) - likelihoods.begin();
  return {{kCentreDensity, to_tensor(estimate_density(all, width(best)))}};
}

}  // namespace fovea::classical
