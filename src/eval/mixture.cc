#include "eval/mixture.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fovea {
namespace {

std::vector<std::size_t> evenly_spaced(std::size_t count, std::size_t most) {
  std::vector<std::size_t> indices(std::min(count, most));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i * count / indices.size();
  return indices;
}

// The sum over pictures of the mean of term(a held-out fixation, its mixed density).
template <typename Term>
double total(const HeldOutSet& held_out, double weight, const Term& term) {
  double sum = 0;
  for (const std::vector<HeldOutDensities>& picture : held_out) {
    double part = 0;
    for (const HeldOutDensities& p : picture)
      part += term(p, (1 - weight) * p.blurred + weight * p.fallback);
    if (!picture.empty()) sum += part / static_cast<double>(picture.size());
  }
  return sum;
}

// The log likelihood is concave in the weight, so bisection on its derivative's sign finds the
// peak.
double fit_fallback_weight(const HeldOutSet& held_out) {
  const auto derivative = [&](double weight) {
    return total(held_out, weight, [](const HeldOutDensities& p, double mixed) {
      return (p.fallback - p.blurred) / mixed;
    });
  };
  double low = 1e-3;  // Never 0: a fixation where none has been would cost without bound.
  double high = 1;
  if (derivative(high) >= 0) return high;
  while (high - low > 1e-3) {
    const double middle = (low + high) / 2;
    if (derivative(middle) >= 0) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

struct SearchPoint {
  double log_width;
  double weight;
  double likelihood;
};

}  // namespace

// Golden-section search. Ties go to the wider blur, since all that are far too narrow score alike.
Mixture fit_mixture(double narrowest, double widest,
                    const std::function<HeldOutSet(double width)>& evaluate_width) {
  const auto attempt = [&](double from, double towards) {
    const double log_width = std::lerp(from, towards, std::numbers::phi - 1);
    const HeldOutSet held_out = evaluate_width(std::exp(log_width));
    const double weight = fit_fallback_weight(held_out);
    return SearchPoint{log_width, weight,
                       total(held_out, weight, [](const HeldOutDensities&, double mixed) {
                         return std::log(mixed);
                       })};
  };
  double low = std::log(narrowest);
  double high = std::log(widest);
  SearchPoint narrow = attempt(high, low);
  SearchPoint wide = attempt(low, high);
  while (high - low > 0.04) {
    if (narrow.likelihood > wide.likelihood) {
      high = wide.log_width;
      wide = narrow;
      narrow = attempt(high, low);
    } else {
      low = narrow.log_width;
      narrow = wide;
      wide = attempt(low, high);
    }
  }
  const SearchPoint best = narrow.likelihood > wide.likelihood ? narrow : wide;
  return {std::exp(best.log_width), best.weight};
}

std::vector<std::size_t> subsample_pictures(std::size_t count) { return evenly_spaced(count, 500); }

std::vector<std::size_t> subsample_fixations(std::size_t count) {
  return evenly_spaced(count, 256);
}

}  // namespace fovea
