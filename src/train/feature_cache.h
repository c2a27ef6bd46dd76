// What a frozen network gives for a picture, computed once by oneDNN and cached on disk. A file's
// name is a hash of the network and of the pixels that it read, so runs share files, and none is
// ever stale.
#pragma once

#include <string>

#include "model/model.h"
#include "train/core/training.h"
#include "train/tensor_cache.h"

namespace fovea {

// The part of `model` that computes `map`. Its hash is the same whatever reads that map.
Model truncate_model(const Model& model, NodeId map);

std::string cache_key(const Model& model);
std::string cache_key(const Rgb& picture);

// `cache` outlives the result.
FeatureSource cached_features(const Network& network, const Weights& weights, TensorCache& cache);

}  // namespace fovea
