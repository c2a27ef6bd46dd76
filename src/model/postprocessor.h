// An output stage, compiled by a backend.
#pragma once

#include <memory>

#include "backends/backend.h"
#include "model/output_stage.h"

namespace fovea {

// On a grid that is stretched over the picture.
struct Saliency {
  Map map;
  Map margin = {};  // Above 0 within the model's own mask. Empty if it has none.
};

// Copies share it, and several threads may use it at once.
class Postprocessor {
 public:
  Postprocessor(const OutputStage& stage, const Backend& backend);

  // `logits` are [height, width, logits_a_cell()]. Throws Error if they or the map are not finite.
  [[nodiscard]] Saliency run(const Tensor& logits) const;

 private:
  std::shared_ptr<const CompiledGraph> graph_;
};

}  // namespace fovea
