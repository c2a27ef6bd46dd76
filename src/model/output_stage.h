// Postprocessing: how a network's logits become a density, a map or a mask.
#pragma once

#include <cstdint>

#include "fovea/raster.h"
#include "graph/graph.h"
#include "model/heads.h"

namespace fovea {

// docs/model-files.md gives each in full. d is the salient class's logit less the background's.
enum class OutputKind : std::uint8_t {
  density,    // softmax over all cells of (gain * blurred logits + centre bias)
  sigmoid,    // sigmoid(logit)
  stretched,  // The output, blurred, less its least value
  clipped,    // Its level, kept within 0 to 1, and blurred
  soft_mask,  // sigmoid(d - shift), and the mask d > threshold
  hard_mask,  // The mask d > threshold, and that mask blurred
};

// A clipped output y stands for the level kClippedScale * y + offset.
inline constexpr double kClippedScale = 128.0 / 255;
// The offset of Pan et al. 2016, and of model files before version 3.
inline constexpr double kMidGrey = 127.0 / 255;

struct OutputStage {
  OutputKind kind = OutputKind::density;
  double blur = 0;  // A Gaussian's sigma, in cells of the logits.
  double gain = 1;
  Map centre_bias{{1, 1}};  // Logarithms. See stretch_centre_bias().
  double shift = 0;         // Undoes the class weights of training.
  double threshold = 0;     // Of a mask. Chosen on training pictures.
  double offset = 0;        // Of a clipped output.
  // The map has this many cells to each side of a logit's. Interpolating the logarithm keeps a peak
  // round and sharp, where interpolating the density would leave a pyramid.
  int refine = 4;
  // Of a density. The channels after the logit weigh these biases (see op::MixBiases), and those
  // after them may give heads.
  Tensor mixed_biases{{0, 1, 1}, {}};
  bool has_heads = false;

  [[nodiscard]] bool has_mask() const { return kind >= OutputKind::soft_mask; }
  [[nodiscard]] int logits_a_cell() const {
    if (has_mask()) return 2;
    return 1 + static_cast<int>(mixed_biases.shape[0]) + (has_heads ? kHeadChannels : 0);
  }
  void validate() const;  // Throws Error with the cause alone.

  // The stage as operators, from logits_a_cell() channels. Its outputs are those of stage_outputs.
  [[nodiscard]] Graph graph() const;
  [[nodiscard]] Weights weights() const;  // That graph's.
};

namespace stage_outputs {
inline constexpr const char* kMap = "map";
inline constexpr const char* kMargin = "margin";     // With a mask: above 0 within it.
inline constexpr const char* kLogOdds = "log_odds";  // With a mask: d - shift.
inline constexpr const char* kMixed = "mixed";       // Of a density: what its blur takes.
inline constexpr const char* kScores = "scores";     // Of a density: what its softmax takes.
inline constexpr const char* kLevel = "level";       // Of a clipped output, before it is clipped.
}  // namespace stage_outputs

namespace stage_weights {
inline constexpr const char* kBlur = "output.blur";
inline constexpr const char* kGain = "output.gain";
inline constexpr const char* kCentreBias = "output.centre_bias";
inline constexpr const char* kMixedBiases = "output.mixed_biases";
}  // namespace stage_weights

// A stage's tensors, among those of a file. Taking them throws Error with the cause alone.
void store_biases(const OutputStage& stage, Weights& tensors);
void take_biases(Weights& tensors, OutputStage& stage);

}  // namespace fovea
