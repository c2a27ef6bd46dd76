#pragma once

#include <span>

#include "fovea/raster.h"

// The metrics of the MIT/Tuebingen benchmark. Maps are at the picture's size. Fixations are inside
// it, there is at least one, and repeats all count. Higher is better.
//
// A flat map gets the score of chance. Skipping it instead would let a model raise its mean by
// giving up on hard pictures.
namespace fovea {

// Normalised scanpath saliency: the mean at the fixations of (map - its mean) / its deviation.
double nss(const Map& map, std::span<const Point> fixations);

// The area under the ROC curve of the fixations against all pixels. Ties count half.
double auc(const Map& map, std::span<const Point> fixations);

// Information gain over a uniform density, in bits a fixation.
double information_gain(const Map& map, std::span<const Point> fixations);

// Pearson's correlation over all pixels.
double cc(const Map& a, const Map& b);

// The fixations, counted into pixels and blurred with a mirrored border.
Map empirical_map(Size size, std::span<const Point> fixations, double sigma_px);

}  // namespace fovea
