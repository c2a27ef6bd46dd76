#include "model/perceptual_hash.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "imgproc/resample.h"

namespace fovea {
namespace {

constexpr int kFrequencies = 16;

// Frequencies 1 to kFrequencies of the DCT-II along one axis.
AxisFilter dct_filter(int length) {
  AxisFilter dct{.taps = length, .first = std::vector<int>(kFrequencies), .weights = {}};
  for (int frequency = 1; frequency <= kFrequencies; ++frequency) {
    for (int i = 0; i < length; ++i) {
      const double phase = std::numbers::pi * frequency * (i + 0.5) / length;
      dct.weights.push_back(static_cast<float>(std::cos(phase) / length));
    }
  }
  return dct;
}

}  // namespace

PerceptualHash perceptual_hash(const Rgb& thumbnail) {
  Map luma(thumbnail.size);
  for (std::size_t i = 0; i < luma.values.size(); ++i) {
    const std::uint8_t* pixel = &thumbnail.values[3 * i];
    luma.values[i] = static_cast<float>(0.299 * pixel[0] + 0.587 * pixel[1] + 0.114 * pixel[2]);
  }
  const std::vector<float> coefficients =
      filter(luma, dct_filter(luma.size.width), dct_filter(luma.size.height)).values;
  std::vector<float> sorted = coefficients;
  std::ranges::sort(sorted);
  // Most coefficients of a plain or symmetric picture are 0. Noise must not decide their bits.
  constexpr float kDeadZone = 0.02F;
  const float threshold = sorted[sorted.size() / 2] + kDeadZone;

  PerceptualHash hash{};
  for (std::size_t i = 0; i < coefficients.size(); ++i) {
    if (coefficients[i] > threshold) hash.at(i / 64) |= std::uint64_t{1} << (i % 64);
  }
  return hash;
}

// By the Jaccard distance of the set bits, since plain pictures have few. Unrelated photographs lie
// at about 2/3.
bool is_same_picture(const PerceptualHash& a, const PerceptualHash& b) {
  int differing = 0;
  int either = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    differing += std::popcount(a[i] ^ b[i]);
    either += std::popcount(a[i] | b[i]);
  }
  return 10 * differing <= 3 * either;
}

void TrainingPictures::add(const TrainingPictures& more) {
  complete = complete && more.complete;
  hashes.insert(hashes.end(), more.hashes.begin(), more.hashes.end());
  std::ranges::sort(hashes);
  hashes.erase(std::ranges::unique(hashes).begin(), hashes.end());
}

bool TrainingPictures::contains(const PerceptualHash& picture) const {
  return std::ranges::any_of(
      hashes, [&](const PerceptualHash& hash) { return is_same_picture(hash, picture); });
}

}  // namespace fovea
