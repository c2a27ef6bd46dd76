// The metrics that are sums over pixels. roc.h has the areas under ROC curves.
//
// A flat map gets the score of chance. Skipping it instead would let a model raise its mean by
// giving up on hard pictures.
#pragma once

#include <span>

#include "fovea/metric.h"
#include "fovea/raster.h"
#include "metrics/fixation_maps.h"
#include "metrics/map_with_stats.h"

namespace fovea {

// Normalised scanpath saliency (Peters et al. 2005): how far `fixated`, the map's mean at the
// fixations, is above its mean at all pixels, in standard deviations.
double nss(double fixated, const Moments& moments, Protocol protocol);
double nss(const MapWithStats& map, const WeightedPixels& fixations, Protocol protocol);
double nss(const Map& map, std::span<const Point> fixations);  // Under tuebingen.

// log2(epsilon + probability). Information gain (Kuemmerer et al. 2015) is its mean at the
// fixations, less a baseline's.
double log2_probability(double probability);

// Pearson's correlation over all pixels.
double cc(const MapWithStats& a, const MapWithStats& b);

// Histogram intersection (Swain & Ballard 1991): the sum over pixels of the lesser probability.
double sim(const MapWithStats& a, const MapWithStats& b, Protocol protocol);

// Kullback-Leibler divergence, as in Bylinskii et al. 2019: the sum of q ln(epsilon + q / (p +
// epsilon)), in nats, with p the map's probability and q the truth's.
double kl(const MapWithStats& map, const MapWithStats& truth, Protocol protocol);

// The four metrics on masks. A pixel is salient if it is more than halfway from least to peak.
Scores mask_scores(const MapWithStats& map, const MapWithStats& truth);
Scores mask_scores(const Grey& mask, const MapWithStats& truth);

}  // namespace fovea
