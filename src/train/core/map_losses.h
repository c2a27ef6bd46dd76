// Losses on the map that a published network serves, which are the benchmarks' own metrics.
#pragma once

#include <span>

#include "backends/torch/torch_ops.h"
#include "model/output_stage.h"
#include "train/core/recipe.h"
#include "train/core/sample.h"

namespace fovea {

// kl * KL(target || map) - nss * NSS(map, fixations) - iou * IoU(mask, salient pixels), summed over
// the samples. A hard mask has no gradient, so its map is taken to be the salient class's
// probability.
at::Tensor map_loss(const at::Tensor& logits, const OutputStage& output,
                    std::span<const Sample> samples, const Recipe::Losses& weights);

}  // namespace fovea
