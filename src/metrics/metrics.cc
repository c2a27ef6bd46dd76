#include "metrics/metrics.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numbers>

#include "imgproc/simd.h"

namespace fovea {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

FOVEA_VECTORISED double co_moment(std::span<const double> a, double mean_a,
                                  std::span<const double> b, double mean_b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < a.size(); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum;
}

// Neither map has a value below its floor.
FOVEA_VECTORISED double overlap(std::span<const double> a, Shares of_a, std::span<const double> b,
                                Shares of_b) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < a.size(); ++i) {
    const double p = (a[i] - of_a.floor) * of_a.scale;
    const double q = (b[i] - of_b.floor) * of_b.scale;
    sum += p < q ? p : q;
  }
  return sum;
}

// Of a positive, normal number, to within a few units of rounding. Unlike std::log, it vectorises.
// With x = m 2^e and m near 1, ln x = e ln 2 + 2 atanh((m - 1) / (m + 1)).
[[gnu::always_inline]] inline double logarithm(double x) {
  constexpr auto kLeastMantissa = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  constexpr auto kOne = std::bit_cast<std::uint64_t>(1.0);
  const auto raw = std::bit_cast<std::uint64_t>(x);
  const std::uint64_t biased = (raw - kLeastMantissa + kOne) >> 52U;
  const auto mantissa = std::bit_cast<double>(raw + kOne - (biased << 52U));
  // The low bits of 2^52 count in ones.
  const double exponent =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(0x1p52) | biased) - (0x1p52 + 1023);
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
#pragma GCC unroll 10
  for (int odd = 19; odd > 0; odd -= 2) series = series * (s * s) + 2.0 / odd;
  return exponent * std::numbers::ln2 + s * series;
}

FOVEA_VECTORISED double divergence(std::span<const double> map, Shares of_map,
                                   std::span<const double> truth, Shares of_truth) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (std::size_t i = 0; i < map.size(); ++i) {
    const double q = of_truth(truth[i]);
    sum += q * logarithm(kEpsilon + q / (of_map(map[i]) + kEpsilon));
  }
  return sum;
}

bool is_salient(const Surface& map, std::size_t pixel) {
  const Moments& moments = map.moments();
  return map[pixel] - moments.least() > 0.5 * (moments.peak() - moments.least());
}

template <typename Predicate>
Scores compare_masks(const Predicate& predicted, const Surface& truth) {
  std::size_t both = 0;
  std::size_t wrong = 0;
  std::size_t salient = 0;
  for (std::size_t i = 0; i < truth.field().values.size(); ++i) {
    const bool guess = predicted(i);
    const bool fact = is_salient(truth, i);
    both += guess && fact ? 1 : 0;
    wrong += guess != fact ? 1 : 0;
    salient += fact ? 1 : 0;
  }
  const double all = truth.moments().count();
  const double errors = static_cast<double>(wrong) / all;
  const double hits = static_cast<double>(both) / all;
  const double share = static_cast<double>(salient) / all;

  // The truth's least pixel is background, so only the salient class can be absent from both masks.
  const double background_iou = (1 - errors - hits) / (1 - hits);
  const bool any_salient = both + wrong > 0;
  const double salient_iou = any_salient ? hits / (hits + errors) : 0;
  Scores scores = {
      {Metric::accuracy, 1 - errors},
      {Metric::mean_iou, any_salient ? (salient_iou + background_iou) / 2 : background_iou},
      {Metric::weighted_iou, share * salient_iou + (1 - share) * background_iou}};
  if (any_salient) scores[Metric::salient_iou] = salient_iou;
  return scores;
}

}  // namespace

double nss(double fixated, const Moments& moments, Protocol protocol) {
  const double deviation = moments.deviation();
  if (moments.flat() || deviation == 0) return 0;
  const double correction = protocol == Protocol::mit ? std::sqrt(1 - 1 / moments.count()) : 1;
  return correction * (fixated - moments.mean()) / deviation;
}

double nss(const Surface& map, const Spots& fixations, Protocol protocol) {
  double sum = 0;
  for (const auto& [pixel, weight] : fixations) sum += weight * map[pixel];
  return nss(sum / total_weight(fixations), map.moments(), protocol);
}

double nss(const Map& map, std::span<const Point> fixations) {
  constexpr Protocol kProtocol = Protocol::tuebingen;
  return nss(Surface(converted<double>(map)), spots_of(map.size, fixations, kProtocol), kProtocol);
}

double bits(double share) { return std::log2(kEpsilon + share); }

double cc(const Surface& a, const Surface& b) {
  const Moments& of_a = a.moments();
  const Moments& of_b = b.moments();
  if (of_a.flat() || of_b.flat()) return 0;
  return co_moment(a.field().values, of_a.mean(), b.field().values, of_b.mean()) /
         (of_a.count() * of_a.deviation() * of_b.deviation());
}

double sim(const Surface& a, const Surface& b, Protocol protocol) {
  return overlap(a.field().values, a.stretched_shares(protocol), b.field().values,
                 b.stretched_shares(protocol));
}

double kl(const Surface& map, const Surface& truth, Protocol protocol) {
  return divergence(map.field().values, map.shares(protocol), truth.field().values,
                    truth.shares(protocol));
}

Scores mask_scores(const Surface& map, const Surface& truth) {
  return compare_masks([&](std::size_t pixel) { return is_salient(map, pixel); }, truth);
}

Scores mask_scores(const Grey& mask, const Surface& truth) {
  return compare_masks([&](std::size_t pixel) { return mask.values[pixel] != 0; }, truth);
}

}  // namespace fovea
