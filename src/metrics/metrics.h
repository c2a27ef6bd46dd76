#pragma once

#include <span>

#include "fovea/metric.h"
#include "fovea/raster.h"
#include "metrics/fixation_maps.h"
#include "metrics/map_with_stats.h"

// The metrics that are sums over pixels. ranking.h has the areas under ROC curves.
//
// A flat map gets the score of chance. Skipping it instead would let a model raise its mean by
// giving up on hard pictures.
namespace fovea {

// Normalised scanpath saliency: how far `fixated`, the map's mean at the fixations, is above its
// mean at all pixels, in standard deviations.
double nss(double fixated, const Moments& moments, Protocol protocol);
double nss(const Surface& map, const Spots& fixations, Protocol protocol);
double nss(const Map& map, std::span<const Point> fixations);  // Under tuebingen.

// log2(epsilon + share). Information gain is its mean at the fixations, less a baseline's.
double bits(double share);

// Pearson's correlation over all pixels.
double cc(const Surface& a, const Surface& b);

// The sum over pixels of the lesser share.
double sim(const Surface& a, const Surface& b, Protocol protocol);

// The sum of q ln(epsilon + q / (p + epsilon)), in nats, with p the map's share and q the truth's.
double kl(const Surface& map, const Surface& truth, Protocol protocol);

// The four metrics on masks. A pixel is salient if it is more than halfway from least to peak.
Scores mask_scores(const Surface& map, const Surface& truth);
Scores mask_scores(const Grey& mask, const Surface& truth);

}  // namespace fovea
