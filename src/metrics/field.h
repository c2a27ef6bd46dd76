#pragma once

#include <span>

#include "core/resample.h"
#include "fovea/metric.h"
#include "fovea/raster.h"

// Resampling in double precision, by the rules of the benchmarks.
namespace fovea {

struct WeightedRow {
  const double* values;
  double weight;
};

// The weighted sum of rows that are as long as `out`.
void mix(std::span<const WeightedRow> rows, std::span<double> out);

Field filter_down(const Field& field, const BasicFilter<double>& down);
Field filter(const Field& field, const BasicFilter<double>& across,
             const BasicFilter<double>& down);

// A Gaussian, cut at 4 sigma, with zeros beyond the border.
Field blur(const Field& field, double sigma);

// tuebingen: bilinear, with the corners aligned. mit: bicubic, as MATLAB's imresize. A level region
// stays exactly level, so that rounding breaks no tie.
Field resize(Field field, Size size, Protocol protocol);

}  // namespace fovea
