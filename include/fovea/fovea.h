// All of fovea's public API. docs/cpp.md is the guide.
//
//   const fovea::Predictor predictor;
//   const fovea::Prediction seen = predictor.predict(fovea::Image::open("photo.jpg"));
//   const fovea::Map density = seen.density();
#pragma once

#include "fovea/adapt.h"
#include "fovea/analysis.h"
#include "fovea/batch.h"
#include "fovea/benchmark.h"
#include "fovea/candidate.h"
#include "fovea/crop.h"
#include "fovea/dataset.h"
#include "fovea/error.h"
#include "fovea/evaluate.h"
#include "fovea/export.h"
#include "fovea/fetch.h"
#include "fovea/image.h"
#include "fovea/import.h"
#include "fovea/json.h"
#include "fovea/metric.h"
#include "fovea/models.h"
#include "fovea/precision.h"
#include "fovea/prediction.h"
#include "fovea/predictor.h"
#include "fovea/raster.h"
#include "fovea/regions.h"
#include "fovea/report.h"
