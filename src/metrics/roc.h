// ROC curves and the areas under them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "fovea/raster.h"
#include "metrics/fixation_maps.h"
#include "metrics/map_with_stats.h"

namespace fovea {

// An ROC curve: the true positive rate when 0%, 1%, ... 100% of the pixels are taken.
using RocCurve = std::vector<double>;
inline constexpr std::size_t kCurvePoints = 101;

// Counts where negatives fall among the few fixated values, which spares sorting the many pixels.
class RocCounter {
 public:
  // `values` are the map's at each of `fixations`.
  RocCounter(const WeightedPixels& fixations, std::span<const double> values);

  void add(std::span<const double> negatives, double weight = 1);
  // `values` are the map's at `negatives`. A `sign` of -1 takes them away again.
  void add(const WeightedPixels& negatives, std::span<const double> values, double sign = 1);

  // The chance that a fixation outranks a negative. Ties count half.
  [[nodiscard]] double auc() const;

  // For these two, the negatives are all the pixels of the map.
  [[nodiscard]] RocCurve curve() const;
  // AUC-Judd (Judd et al. 2009) has thresholds only at fixated values, and only unfixated pixels as
  // negatives. Its sources break ties with noise: this is the expected value. Nothing if every
  // pixel is fixated.
  [[nodiscard]] std::optional<double> auc_judd() const;

 private:
  struct Level {
    double weight = 0;
    double pixels = 0;
  };

  std::vector<Level> levels_;  // The distinct fixated values, rising.
  // Bin i covers [edges_[i], edges_[i + 1]). Bin 2k + 1 holds the value of level k and no other.
  std::vector<double> edges_;
  std::vector<double> bins_;
  double total_weight_ = 0;
};

// MIT's thresholds: floor(10 * the map stretched over 0 to 1).
Field threshold_levels(const MapWithStats& map);
// The same of the pixels' ranks, where equal pixels share their mean rank.
Field equalised_threshold_levels(const Field& map);

}  // namespace fovea
