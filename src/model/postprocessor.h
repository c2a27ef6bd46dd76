// An output stage, compiled by a backend.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backends/backend.h"
#include "model/output_stage.h"

namespace fovea {

// On a grid that is stretched over the picture.
struct Saliency {
  Map map;
  Map margin = {};               // Above 0 within the model's own mask. Empty if it has none.
  std::vector<Head> heads = {};  // In the picture's pixels.
};

// Copies share it, and several threads may use it at once.
class Postprocessor {
 public:
  Postprocessor(const OutputStage& stage, const Backend& backend);

  // `logits` are [height, width, logits_a_cell()]. Throws Error if they or the map are not finite.
  // Heads are looked for only if the picture's size is given.
  [[nodiscard]] Saliency run(const Tensor& logits, std::optional<Size> picture = {}) const;

 private:
  std::shared_ptr<const CompiledGraph> graph_;
  bool has_heads_;
};

}  // namespace fovea
