// Resampling in double precision, by the rules of the benchmarks.
#pragma once

#include "fovea/metric.h"
#include "fovea/raster.h"
#include "imgproc/resample.h"

namespace fovea {

Field filter_down(const Field& field, const BasicFilter<double>& down);
Field filter(const Field& field, const BasicFilter<double>& across,
             const BasicFilter<double>& down);

// A Gaussian, cut at 4 sigma, with zeros beyond the border.
Field blur(const Field& field, double sigma);

// tuebingen: bilinear, with the corners aligned. mit: bicubic, as MATLAB's imresize. A level region
// stays exactly level, so that rounding breaks no tie.
Field resize(Field field, Size size, Protocol protocol);

}  // namespace fovea
