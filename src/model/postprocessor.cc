#include "model/postprocessor.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace fovea {
namespace {

using stage_outputs::kMap;
using stage_outputs::kMargin;

void require_finite(const std::vector<float>& values) {
  if (std::ranges::count_if(values, [](float value) { return !std::isfinite(value); }) == 0) return;
  fail(ErrorCode::internal, "the model gave NaN or infinity. Train it again at a lower rate.");
}

}  // namespace

Postprocessor::Postprocessor(const OutputStage& stage, const Backend& backend)
    : has_heads_(stage.has_heads) {
  Graph graph = stage.graph();
  graph.keep_outputs({kMap, kMargin});
  graph_ = backend.compile(graph, stage.weights(), Precision::fp32, {});
}

Saliency Postprocessor::run(const Tensor& logits, std::optional<Size> picture) const {
  require_finite(logits.values);
  const Outputs outputs = graph_->run_on(logits);
  Saliency saliency{to_map(outputs.at(kMap))};
  require_finite(saliency.map.values);
  if (outputs.contains(kMargin)) saliency.margin = to_map(outputs.at(kMargin));
  if (has_heads_ && picture) saliency.heads = decode_heads(logits, *picture);
  return saliency;
}

}  // namespace fovea
