#include "eval/centre_bias.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>

#include "base/parallel.h"
#include "eval/mixture.h"
#include "metrics/field.h"
#include "metrics/map_with_stats.h"

namespace fovea {
namespace {

using std::numbers::pi;

constexpr double kNarrowest = 0.02;
constexpr double kWidest = 0.5;

// Later cosines are damped by more than exp(-14).
int count_cosines(double width) { return static_cast<int>(5.3 / (pi * width)) + 1; }

// cos(pi k u) for k = 0, 1, ..., where u is the centre of `pixel` as a fraction of `length`.
void cosines_at(int pixel, int length, std::span<double> out) {
  const double first = std::cos(pi * (pixel + 0.5) / length);
  double before = first;
  double current = 1;
  for (double& value : out) {
    value = current;
    before = std::exchange(current, 2 * first * current - before);
  }
}

// The filter that takes `count` terms to `length` pixels.
BasicFilter<double> cosine_filter(int count, int length, std::optional<double> sigma) {
  Field cosines({count, length});
  for (int i = 0; i < length; ++i) cosines_at(i, length, cosines.row(i));
  if (sigma) cosines = filter_down(cosines, blur_filter<double>(length, *sigma, Border::zero));
  return {count, std::vector<int>(length), std::move(cosines.values)};
}

Field cosine_sums(const Gaze& gaze, int count) {
  Field across({count, 0});  // For each row that holds a fixation, the sums along it.
  Field down({count, 0});
  std::vector<double> cosines(count);
  int last_row = -1;
  for (const auto& [pixel, weight] :
       count_fixations(gaze.size, gaze.fixations, Protocol::tuebingen)) {
    const auto y = static_cast<int>(pixel / gaze.size.width);
    if (std::exchange(last_row, y) != y) {
      down.size.height = ++across.size.height;
      across.values.resize(across.size.area());
      down.values.resize(down.size.area());
      cosines_at(y, gaze.size.height, down.row(down.size.height - 1));
    }
    cosines_at(static_cast<int>(pixel % gaze.size.width), gaze.size.width, cosines);
    const auto row = across.row(across.size.height - 1);
    for (int k = 0; k < count; ++k) row[k] += weight * cosines[k];
  }
  return filter_down(across, {down.size.height, std::vector<int>(count), transposed(down).values});
}

void add_to(Field& sum, const Field& part) {
  std::ranges::transform(sum.values, part.values, sum.values.begin(), std::plus());
}

}  // namespace

std::vector<double> CosineDensity::at(const Gaze& gaze,
                                      std::span<const std::size_t> fixations) const {
  const int count = terms_.size.width;
  const auto points = static_cast<int>(fixations.size());
  Field down({count, points});
  for (int i = 0; i < points; ++i) {
    cosines_at(static_cast<int>(gaze.fixations[fixations[i]].y), gaze.size.height, down.row(i));
  }
  const Field rows = filter_down(terms_, {count, std::vector<int>(points), std::move(down.values)});
  std::vector<double> across(count);
  std::vector<double> values(points);
  for (int i = 0; i < points; ++i) {
    cosines_at(static_cast<int>(gaze.fixations[fixations[i]].x), gaze.size.width, across);
    values[i] = std::transform_reduce(across.begin(), across.end(), rows.row(i).begin(), 0.0) /
                static_cast<double>(gaze.size.area());
  }
  return values;
}

Field CosineDensity::field(Size size, std::optional<double> sigma) const {
  Field terms = terms_;
  for (double& term : terms.values) term /= static_cast<double>(size.area());
  return filter(terms, cosine_filter(terms.size.width, size.width, sigma),
                cosine_filter(terms.size.height, size.height, sigma));
}

CentreBias::CentreBias(std::span<const Gaze> pictures, int threads, std::optional<Mixture> mixture)
    : pictures_(pictures) {
  const int count = count_cosines(mixture ? mixture->width : kNarrowest);
  sums_ = Field({count, count});
  // A fixed number of parts, so that rounding does not depend on the number of threads.
  std::vector<Field> parts(16, sums_);
  parallel_for(parts.size(), threads, [&](std::size_t part) {
    for (std::size_t i = part; i < pictures.size(); i += parts.size()) {
      add_to(parts[part], cosine_sums(pictures[i], count));
    }
  });
  for (const Field& part : parts) add_to(sums_, part);
  mixture_ = mixture ? *mixture : fit(threads);
}

CosineDensity CentreBias::without(std::size_t picture) const { return without(picture, mixture_); }

CosineDensity CentreBias::without(std::size_t picture, Mixture mixture) const {
  const int count = pictures_.size() > 1 ? count_cosines(mixture.width) : 1;
  std::vector<double> gains(count, 1);
  for (int k = 1; k < count; ++k)
    gains[k] = 2 * std::exp(-0.5 * std::pow(pi * mixture.width * k, 2));

  Field terms = cosine_sums(pictures_[picture], count);
  const double scale = (1 - mixture.share) / std::max(1.0, sums_.at(0, 0) - terms.at(0, 0));
  for (int l = 0; l < count; ++l) {
    for (int k = 0; k < count; ++k) {
      terms.at(k, l) = (sums_.at(k, l) - terms.at(k, l)) * gains[k] * gains[l] * scale;
    }
  }
  terms.at(0, 0) = 1;
  return CosineDensity(std::move(terms));
}

Mixture CentreBias::fit(int threads) const {
  if (pictures_.size() == 1) return {kWidest, 1};
  const std::vector<std::size_t> chosen = subsample_pictures(pictures_.size());
  return fit_mixture(kNarrowest, kWidest, [&](double width) {
    HeldOutSet held_out(chosen.size());
    parallel_for(chosen.size(), threads, [&](std::size_t i) {
      const Gaze& gaze = pictures_[chosen[i]];
      const CosineDensity others = without(chosen[i], {width, 0});
      for (const double density : others.at(gaze, subsample_fixations(gaze.fixations.size()))) {
        held_out[i].push_back({std::max(0.0, density), 1 / static_cast<double>(gaze.size.area())});
      }
    });
    return held_out;
  });
}

// A Fibonacci lattice, with one coordinate for the row and one for the place along it.
std::vector<Point> sample_points(const Field& map, Size size) {
  constexpr int kPoints = 144;
  const MapWithStats with_stats(map);
  const Normaliser to_probability = with_stats.normaliser(Protocol::tuebingen);
  const auto quantile = [](std::vector<double> masses, double part) {
    std::partial_sum(masses.begin(), masses.end(), masses.begin());
    const auto at = std::lower_bound(masses.begin(), masses.end() - 1, part * masses.back());
    return static_cast<int>(at - masses.begin());
  };
  const auto row_masses = [&](int y) {
    std::vector<double> probabilities(map.size.width);
    std::ranges::transform(with_stats.field().row(y), probabilities.begin(), to_probability);
    return probabilities;
  };
  std::vector<double> rows;
  for (int y = 0; y < map.size.height; ++y) {
    const std::vector<double> probabilities = row_masses(y);
    rows.push_back(std::accumulate(probabilities.begin(), probabilities.end(), 0.0));
  }
  std::vector<Point> points;
  for (int i = 0; i < kPoints; ++i) {
    const int y = quantile(rows, (i + 0.5) / kPoints);
    const int x = quantile(row_masses(y), std::fmod(0.5 + i * std::numbers::phi, 1.0));
    points.push_back(
        {(x + 0.5) * size.width / map.size.width, (y + 0.5) * size.height / map.size.height});
  }
  return points;
}

}  // namespace fovea
