// Trains the linear SVM of Judd et al. 2009. The constants are those of the authors' code.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/random.h"
#include "classical/judd_features.h"
#include "classical/methods.h"
#include "classical/operations.h"
#include "fit/classical_fit.h"
#include "fovea/image.h"

namespace fovea::classical {
namespace {

using Vector = std::array<double, kJuddFeatures>;

struct Pixel {
  Vector features;
  double label;
};

constexpr std::size_t kEachClass = 10;

// Positives from the highest 5% of the gaze, and negatives from below the highest 30%.
void draw_pixels(const TrainingImage& image, Random random, std::span<Pixel> out) {
  constexpr int kBorder = 5;
  constexpr std::size_t kPositive = 2000;
  constexpr std::size_t kNotNegative = 12'000;
  const Stimulus& stimulus = *image.stimulus;
  const Map gaze =
      resize(recorded_gaze(stimulus, image.sigma_px).grid(), kJuddGrid, Interpolation::linear);
  std::vector<std::size_t> ranked;
  for (int y = kBorder; y < kJuddGrid.height - kBorder; ++y) {
    for (int x = kBorder; x < kJuddGrid.width - kBorder; ++x)
      ranked.push_back(y * kJuddGrid.width + x);
  }
  // Far from any fixation the gaze is all 0, and ties should not favour the top of the picture.
  random.shuffle(ranked);
  std::ranges::stable_sort(ranked, std::greater(), [&](std::size_t i) { return gaze.values[i]; });

  const std::vector<Map> features =
      judd_features(Image::open(stimulus.image).rgb(itti().input_size(stimulus.size)));
  for (std::size_t i = 0; i < out.size(); ++i) {
    const bool positive = i < kEachClass;
    const std::size_t at =
        ranked[positive ? random.below(kPositive)
                        : kNotNegative + random.below(ranked.size() - kNotNegative)];
    out[i].label = positive ? 1 : -1;
    std::ranges::transform(features, out[i].features.begin(),
                           [at](const Map& f) { return f.values[at]; });
  }
}

// Returns what each feature was multiplied by.
Vector standardise(std::vector<Pixel>& pixels) {
  const auto count = static_cast<double>(pixels.size());
  Vector scales{};
  for (std::size_t k = 0; k < scales.size(); ++k) {
    double mean = 0;
    double variance = 0;
    for (const Pixel& pixel : pixels) mean += pixel.features[k] / count;
    for (const Pixel& pixel : pixels) variance += std::pow(pixel.features[k] - mean, 2) / count;
    scales[k] = variance > 1e-12 ? 1 / std::sqrt(variance) : 0;
    for (Pixel& pixel : pixels) pixel.features[k] = (pixel.features[k] - mean) * scales[k];
  }
  return scales;
}

double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The squared hinge loss with C = 1 and no bias, by dual coordinate descent (Hsieh et al. 2008).
Vector train_svm(const std::vector<Pixel>& pixels) {
  Vector weights{};
  std::vector<double> duals(pixels.size());
  Random random(1);
  for (std::size_t step = 0; step < 1000 * pixels.size(); ++step) {
    const std::size_t i = random.below(pixels.size());
    const auto& [x, y] = pixels[i];
    const double gradient = y * dot(weights, x) - 1 + duals[i] / 2;
    const double change = std::max(-duals[i], -gradient / (dot(x, x) + 0.5));
    duals[i] += change;
    for (std::size_t k = 0; k < x.size(); ++k) weights[k] += change * y * x[k];
  }
  return weights;
}

}  // namespace

Weights fit_judd(std::span<const TrainingImage> images, int threads) {
  constexpr std::size_t kEach = 2 * kEachClass;
  std::vector<Pixel> pixels(kEach * images.size());
  parallel_for(images.size(), threads, [&](std::size_t i) {
    draw_pixels(images[i], Random(1, i), std::span(pixels).subspan(kEach * i, kEach));
  });
  const Vector scales = standardise(pixels);
  Tensor weights{{kJuddFeatures}, std::vector<float>(kJuddFeatures)};
  std::ranges::transform(train_svm(pixels), scales, weights.values.begin(), std::multiplies());
  return {{kJuddWeights, weights}};
}

}  // namespace fovea::classical
