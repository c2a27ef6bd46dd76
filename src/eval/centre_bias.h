// The centre-bias baseline: a kernel density estimate of other pictures' fixations.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "fovea/evaluate.h"
#include "metrics/fixation_maps.h"

namespace fovea {

// A smooth density over a picture of any size, as a sum of products of cosines.
class CosineDensity {
 public:
  // terms.at(k, l) weighs cos(pi k x / width) cos(pi l y / height). terms.at(0, 0) is 1.
  explicit CosineDensity(Field terms) : terms_(std::move(terms)) {}

  // At the pixels of some of a picture's fixations.
  [[nodiscard]] std::vector<double> at(const Gaze& gaze,
                                       std::span<const std::size_t> fixations) const;
  // With `sigma`, blurred with zeros beyond the border.
  [[nodiscard]] Field field(Size size, std::optional<double> sigma = {}) const;

 private:
  Field terms_;
};

// The best prediction that ignores the picture: the set's fixations, blurred by a fraction of each
// side with a mirrored border, and mixed with a uniform density.
//
// Such a blur only damps each cosine, and leaves a few dozen of them. So the set is summed once,
// whatever its sizes, and leaving a picture out is a subtraction.
class CentreBias {
 public:
  // `pictures` outlive this. Without a `mixture`, the best for pictures left out is fitted.
  CentreBias(std::span<const Gaze> pictures, int threads, std::optional<Mixture> mixture = {});

  [[nodiscard]] Mixture mixture() const { return mixture_; }
  // From all the other pictures. Uniform if there are none.
  [[nodiscard]] CosineDensity without(std::size_t picture) const;

 private:
  [[nodiscard]] CosineDensity without(std::size_t picture, Mixture mixture) const;
  [[nodiscard]] Mixture fit(int threads) const;

  std::span<const Gaze> pictures_;
  Field sums_;  // Of each product of cosines, over all fixations.
  Mixture mixture_;
};

// Quasi-random samples of the map, as a proxy for fixations where a set has only maps.
std::vector<Point> sample_points(const Field& map, Size size);

}  // namespace fovea
