// Scoring one prediction of one picture, on all the metrics that were asked for.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "fovea/metric.h"
#include "metrics/fixation_maps.h"
#include "metrics/map_with_stats.h"
#include "metrics/roc.h"

namespace fovea {

// What predictions of a picture are held against. Parts that no metric needs stay empty.
struct ImageGroundTruth {
  Size size;
  Protocol protocol = Protocol::tuebingen;
  std::set<Metric> metrics = {};
  bool with_curve = false;

  WeightedPixels fixations = {};
  // For sauc. Under tuebingen they include `fixations`, which are taken away again.
  std::shared_ptr<const WeightedPixels> shuffled = {};
  std::function<double(std::size_t pixel)> baseline = {};  // For ig: a density.
  std::optional<MapWithStats> empirical = {};
  const MapWithStats* centre = nullptr;  // The centre bias of the other pictures.
};

struct Outcome {
  Scores scores;
  RocCurve curve = {};

  void add(const Outcome& other, double weight);
};

// A plain map, as it was stored, is scored as it is.
Outcome score_map(Field stored, const ImageGroundTruth& truth);

// No one map is best for all metrics (Kuemmerer, Wallis & Bethge 2018), so a density is turned into
// a map for each. `blurred` gives it blurred as the fixations are, and is empty if they are not.
Outcome score_density(const MapWithStats& density, const std::function<Field()>& blurred,
                      const ImageGroundTruth& truth);

}  // namespace fovea
