#include "eval/mixture.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace fovea {
namespace {

std::vector<std::size_t> evenly(std::size_t count, std::size_t most) {
  std::vector<std::size_t> indices(std::min(count, most));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i * count / indices.size();
  return indices;
}

// The sum over pictures of the mean of term(probe, its mixed density).
template <typename Term>
double total(const Probes& probes, double share, const Term& term) {
  double sum = 0;
  for (const std::vector<Probe>& picture : probes) {
    double part = 0;
    for (const Probe& p : picture) part += term(p, (1 - share) * p.blurred + share * p.fallback);
    if (!picture.empty()) sum += part / static_cast<double>(picture.size());
  }
  return sum;
}

// The log likelihood is concave in the share, so bisection finds where its slope is 0.
double best_share(const Probes& probes) {
  const auto rises_at = [&](double share) {
    return total(probes, share, [](const Probe& p, double mixed) {
             return (p.fallback - p.blurred) / mixed;
           }) >= 0;
  };
  double low = 1e-3;  // Never 0: a fixation where none has been would cost without bound.
  double high = 1;
  if (rises_at(high)) return high;
  while (high - low > 1e-3) (rises_at((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

struct Trial {
  double log_width;
  double share;
  double likelihood;
};

}  // namespace

// A golden-section search. Ties go to the wider blur: all blurs that are far too narrow score
// alike.
Mixture fit_mixture(double narrowest, double widest,
                    const std::function<Probes(double width)>& probes_at) {
  const auto attempt = [&](double from, double towards) {
    const double log_width = std::lerp(from, towards, std::numbers::phi - 1);
    const Probes probes = probes_at(std::exp(log_width));
    const double share = best_share(probes);
    return Trial{log_width, share,
                 total(probes, share, [](const Probe&, double mixed) { return std::log(mixed); })};
  };
  double low = std::log(narrowest);
  double high = std::log(widest);
  Trial narrow = attempt(high, low);
  Trial wide = attempt(low, high);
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
  const Trial best = narrow.likelihood > wide.likelihood ? narrow : wide;
  return {std::exp(best.log_width), best.share};
}

std::vector<std::size_t> pictures_to_probe(std::size_t count) { return evenly(count, 500); }

std::vector<std::size_t> fixations_to_probe(std::size_t count) { return evenly(count, 256); }

}  // namespace fovea
