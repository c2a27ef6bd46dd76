// Judd, Ehinger, Durand & Torralba 2009, without its detectors: a linear SVM on features of each
// pixel. The constants are those of the authors' code.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/parallel.h"
#include "base/random.h"
#include "classical/judd_features.h"
#include "classical/methods.h"
#include "classical/operations.h"
#include "fovea/image.h"
#include "graph/graph.h"

namespace fovea::classical {
namespace {

using Vector = std::array<double, kJuddFeatures>;

// A feature's weight over its deviation. Its mean would only shift the map, which is stretched.
constexpr const char* kWeights = "svm.weight";

struct Pixel {
  Vector features;
  double label;
};

constexpr std::size_t kEachClass = 10;

// Positives from the highest 5% of the gaze, and negatives from below the highest 30%.
void draw_pixels(const Lesson& lesson, Random random, std::span<Pixel> out) {
  constexpr int kBorder = 5;
  constexpr std::size_t kPositive = 2000;
  constexpr std::size_t kNotNegative = 12'000;
  const Stimulus& stimulus = *lesson.stimulus;
  const Map gaze =
      resize(recorded_gaze(stimulus, lesson.sigma_px).grid(), kJuddGrid, Interpolation::linear);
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
    const double slope = y * dot(weights, x) - 1 + duals[i] / 2;
    const double change = std::max(-duals[i], -slope / (dot(x, x) + 0.5));
    duals[i] += change;
    for (std::size_t k = 0; k < x.size(); ++k) weights[k] += change * y * x[k];
  }
  return weights;
}

}  // namespace

Weights fit_judd(std::span<const Lesson> lessons, int threads) {
  constexpr std::size_t kEach = 2 * kEachClass;
  std::vector<Pixel> pixels(kEach * lessons.size());
  parallel_for(lessons.size(), threads, [&](std::size_t i) {
    draw_pixels(lessons[i], Random(1, i), std::span(pixels).subspan(kEach * i, kEach));
  });
  const Vector scales = standardise(pixels);
  Tensor weights{{kJuddFeatures}, std::vector<float>(kJuddFeatures)};
  std::ranges::transform(train_svm(pixels), scales, weights.values.begin(), std::multiplies());
  return {{kWeights, weights}};
}

Method judd(const Weights& learned) {
  return {itti().input_size, [weights = find_weight(learned, kWeights, {kJuddFeatures}).values](
                                 const Rgb& input, int) {
            Map sum;
            for (std::size_t k = 0; const Map& feature : judd_features(input)) {
              add_to(sum, feature, weights[k++]);
            }
            return finished(sum);
          }};
}

}  // namespace fovea::classical
