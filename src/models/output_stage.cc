#include "models/output_stage.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "core/fail.h"
#include "core/resample.h"

namespace fovea {

void OutputStage::validate() const {
  const bool sound = blur >= 0 && blur <= 256 && std::isfinite(gain) && refine >= 1 && refine <= 16;
  if (!sound) fail(ErrorCode::corrupt, "its output stage is out of range");
}

Map OutputStage::density(const Map& logits) const {
  const Size size{logits.size.width * refine, logits.size.height * refine};
  Map out = resize(fovea::blur(logits, blur, Border::renormalise), size, Interpolation::cubic);
  const Map bias = resize(centre_bias, size, Interpolation::cubic);
  for (std::size_t i = 0; i < out.values.size(); ++i) {
    out.values[i] = static_cast<float>(gain) * out.values[i] + bias.values[i];
    if (!std::isfinite(out.values[i])) {
      fail(ErrorCode::internal, "the model gave NaN or infinity. Train it again at a lower rate.");
    }
  }
  const float peak = std::ranges::max(out.values);
  for (float& value : out.values) value = std::exp(value - peak);
  normalise(out);
  return out;
}

}  // namespace fovea
