#pragma once

#include <cstdint>

#include "fovea/raster.h"
#include "imgproc/tensor.h"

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

// On a grid that is stretched over the picture.
struct Saliency {
  Map map;
  Map margin = {};  // Above 0 within the model's own mask. Empty if it has none.
};

// How a network's logits become a map.
struct OutputStage {
  OutputKind kind = OutputKind::density;
  double blur = 0;  // A Gaussian's sigma, in cells of the logits.
  double gain = 1;
  Map centre_bias{{1, 1}};  // Logarithms. See stretched_bias().
  double shift = 0;         // Undoes the class weights of training.
  double threshold = 0;     // Of a mask. Chosen on training pictures.
  double offset = 0;        // Of a clipped output.
  // The map has this many cells to each side of a logit's. Interpolating the logarithm keeps a peak
  // round and sharp, where interpolating the density would leave a pyramid.
  int refine = 4;

  [[nodiscard]] bool has_mask() const { return kind >= OutputKind::soft_mask; }
  [[nodiscard]] int logits_a_cell() const { return has_mask() ? 2 : 1; }
  void validate() const;  // Throws Error with the cause alone.
  // `logits` are [height, width, logits_a_cell()].
  [[nodiscard]] Saliency read(const Tensor& logits) const;
  [[nodiscard]] Map density(const Map& logits) const;
};

// d, from logits [height, width, 2].
Map salient_less_background(const Tensor& logits);

// A centre bias over a grid of `size`. Nobody takes in a long picture at one glance, so past twice
// its short side, only its ends fall off, and the middle line of the bias fills all between them.
Map stretched_bias(const Map& bias, Size size);

}  // namespace fovea
