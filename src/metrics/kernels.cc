#include "metrics/kernels.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>
#include <vector>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "metrics/kernels.cc"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): once for each instruction set.
#include "imgproc/simd-inl.h"
#include <hwy/contrib/math/math-inl.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace fovea::HWY_NAMESPACE {
namespace {

using Doubles = hn::ScalableTag<double>;
using Vector = hn::Vec<Doubles>;

HWY_INLINE Vector all(double value) { return hn::Set(Doubles(), value); }

HWY_INLINE Vector probabilities(Vector values, Normaliser normaliser) {
  return hn::Mul(hn::ZeroIfNegative(hn::Sub(values, all(normaliser.floor))), all(normaliser.scale));
}

// The sum of term(a[i], b[i]).
template <typename Term>
HWY_INLINE double sum_terms(std::span<const double> a, std::span<const double> b,
                            const Term& term) {
  const Doubles d;
  Vector sum = hn::Zero(d);
  for_each_vector(d, a.size(), [&](auto part) HWY_ATTR {
    sum = hn::Add(sum, pad(d, term(load(d, a.data(), part), load(d, b.data(), part)), 0, part));
  });
  return hn::ReduceSum(d, sum);
}

double co_moment(std::span<const double> a, double mean_a, std::span<const double> b,
                 double mean_b) {
  return sum_terms(a, b, [=](Vector x, Vector y) HWY_ATTR {
    return hn::Mul(hn::Sub(x, all(mean_a)), hn::Sub(y, all(mean_b)));
  });
}

double intersect(std::span<const double> a, Normaliser of_a, std::span<const double> b,
                 Normaliser of_b) {
  return sum_terms(a, b, [=](Vector x, Vector y) HWY_ATTR {
    return hn::Min(probabilities(x, of_a), probabilities(y, of_b));
  });
}

double diverge(std::span<const double> a, Normaliser of_a, std::span<const double> b,
               Normaliser of_b) {
  return sum_terms(a, b, [=](Vector x, Vector y) HWY_ATTR {
    const Vector epsilon = all(std::numeric_limits<double>::epsilon());
    const Vector q = probabilities(y, of_b);
    const Vector ratio = hn::Div(q, hn::Add(probabilities(x, of_a), epsilon));
    return hn::Mul(q, hn::Log(Doubles(), hn::Add(epsilon, ratio)));
  });
}

ShiftedSums sum_about(std::span<const double> values, double shift) {
  const Doubles d;
  Vector least = all(values.front());
  Vector most = least;
  Vector sum = hn::Zero(d);
  Vector squares = hn::Zero(d);
  for_each_vector(d, values.size(), [&](auto part) HWY_ATTR {
    const Vector own = pad(d, load(d, values.data(), part), values.front(), part);
    least = hn::Min(least, own);
    most = hn::Max(most, own);
    const Vector shifted = pad(d, hn::Sub(own, all(shift)), 0, part);
    sum = hn::Add(sum, shifted);
    squares = hn::MulAdd(shifted, shifted, squares);
  });
  return {hn::ReduceMin(d, least), hn::ReduceMax(d, most), hn::ReduceSum(d, sum),
          hn::ReduceSum(d, squares)};
}

void axpy(double* sum, std::span<const double> values, double weight) {
  const Doubles d;
  for_each_vector(d, values.size(), [=](auto part) HWY_ATTR {
    store(hn::MulAdd(all(weight), load(d, values.data(), part), load(d, sum, part)), d, sum, part);
  });
}

void leave_out(std::span<double> own, const double* everyone, double scale, const double* prior,
               double weight) {
  const Doubles d;
  for_each_vector(d, own.size(), [=](auto part) HWY_ATTR {
    const Vector others = hn::Sub(load(d, everyone, part), load(d, own.data(), part));
    store(hn::MulAdd(all(scale), others, hn::Mul(all(weight), load(d, prior, part))), d, own.data(),
          part);
  });
}

// A strip of columns at a time, copied so that it stays in the nearest cache, with a row's sums in
// registers.
void filter_strips(const Field& field, const BasicFilter<double>& down, Field& out) {
  const Doubles d;
  constexpr std::size_t kLanes = hn::MaxLanes(d);
  constexpr std::size_t kVectors = 8;
  struct alignas(64) Row {
    std::array<double, kVectors * kLanes> values;
  };
  const std::size_t width = field.size.width;
  std::vector<Row> strip(field.size.height);
  for (std::size_t x = 0; x < width; x += kVectors * kLanes) {
    const std::size_t length = std::min(kVectors * kLanes, width - x);
    for (int y = 0; y < field.size.height; ++y)
      std::ranges::copy(field.row(y).subspan(x, length), strip[y].values.begin());
    for (int y = 0; y < out.size.height; ++y) {
      std::array<Vector, kVectors> sums;
      HWY_UNROLL(8)
      for (Vector& sum : sums) sum = hn::Zero(d);
      const Row* row = &strip[down.first[y]];
      for (const double weight : down.weights_of(y)) {
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < kVectors; ++i)
          sums[i] = hn::MulAdd(all(weight), hn::Load(d, &row->values[i * kLanes]), sums[i]);
        ++row;
      }
      Row last;
      double* target = length == last.values.size() ? &out.row(y)[x] : last.values.data();
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < kVectors; ++i) hn::StoreU(sums[i], d, target + i * kLanes);
      if (length < last.values.size()) std::copy_n(last.values.begin(), length, &out.row(y)[x]);
    }
  }
}

constexpr std::size_t kRun = 32;

HWY_INLINE std::size_t count_below(const double* run, double edge) {
  const Doubles d;
  std::size_t count = 0;
  for (std::size_t i = 0; i < kRun; i += hn::Lanes(d))
    count += hn::CountTrue(d, hn::Lt(hn::LoadU(d, run + i), all(edge)));
  return count;
}

HWY_INLINE bool all_within(const double* run, double low, double high) {
  return count_below(run, low) == 0 && count_below(run, high) == kRun;
}

// Maps are smooth, so a run of pixels lies in the bin of the run before it, or in a few bins near
// by.
void count_into(std::span<double> bins, std::span<const double> edges,
                std::span<const double> values, double weight) {
  constexpr std::size_t kNear = 24;
  std::size_t bin = find_bin(edges, values.front());
  for (; values.size() >= kRun; values = values.subspan(kRun)) {
    const double* run = values.data();
    if (all_within(run, edges[bin], edges[bin + 1])) {
      bins[bin] += weight * kRun;
      continue;
    }
    if (all_within(run, edges[bin - std::min(bin, kNear)],
                   edges[std::min(bins.size(), bin + kNear)])) {
      while (count_below(run, edges[bin]) > 0) --bin;
      for (std::size_t counted = 0; counted < kRun; ++bin) {
        const std::size_t up_to = count_below(run, edges[bin + 1]);
        bins[bin] += weight * static_cast<double>(up_to - counted);
        counted = up_to;
      }
    } else {
      for (const double value : values.first(kRun)) bins[find_bin(edges, value)] += weight;
    }
    bin = find_bin(edges, run[kRun - 1]);
  }
  for (const double value : values) bins[find_bin(edges, value)] += weight;
}

}  // namespace
}  // namespace fovea::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fovea {

HWY_EXPORT(co_moment);
HWY_EXPORT(intersect);
HWY_EXPORT(diverge);
HWY_EXPORT(sum_about);
HWY_EXPORT(axpy);
HWY_EXPORT(leave_out);
HWY_EXPORT(filter_strips);
HWY_EXPORT(count_into);

double sum_of_products(std::span<const double> a, double mean_a, std::span<const double> b,
                       double mean_b) {
  return HWY_DYNAMIC_DISPATCH(co_moment)(a, mean_a, b, mean_b);
}

double histogram_intersection(std::span<const double> a, Normaliser of_a, std::span<const double> b,
                              Normaliser of_b) {
  return HWY_DYNAMIC_DISPATCH(intersect)(a, of_a, b, of_b);
}

double kl_divergence(std::span<const double> p, Normaliser of_p, std::span<const double> q,
                     Normaliser of_q) {
  return HWY_DYNAMIC_DISPATCH(diverge)(p, of_p, q, of_q);
}

ShiftedSums sum_shifted(std::span<const double> values, double shift) {
  return HWY_DYNAMIC_DISPATCH(sum_about)(values, shift);
}

void add_scaled(double* sum, std::span<const double> values, double weight) {
  HWY_DYNAMIC_DISPATCH(axpy)(sum, values, weight);
}

void subtract_and_mix(std::span<double> own, const double* all, double scale, const double* prior,
                      double weight) {
  HWY_DYNAMIC_DISPATCH(leave_out)(own, all, scale, prior, weight);
}

void filter_columns(const Field& field, const BasicFilter<double>& down, Field& out) {
  HWY_DYNAMIC_DISPATCH(filter_strips)(field, down, out);
}

void add_to_histogram(std::span<double> bins, std::span<const double> edges,
                      std::span<const double> values, double weight) {
  HWY_DYNAMIC_DISPATCH(count_into)(bins, edges, values, weight);
}

}  // namespace fovea
#endif
