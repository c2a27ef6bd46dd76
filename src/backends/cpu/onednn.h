// The interface of the module in backends/cpu/onednn, which runs any graph.
#pragma once

#include "backends/backend.h"

namespace fovea::cpu {

// compile() takes a precision that is not `automatic`, and weights with no factors.
class OneDnn : public Backend {
 public:
  static constexpr const char* kModule = "onednn";

  [[nodiscard]] virtual Weights merge_factors(const Graph& graph, Weights weights) const = 0;
};

}  // namespace fovea::cpu
