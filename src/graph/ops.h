// The operators that a graph is made of, each with its own attributes.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#include "imgproc/resample.h"

namespace fovea {

enum class Activation : std::uint8_t { relu, hard_swish, hard_sigmoid, gelu };

// A square window that slides over a map. Padding is zeros for a conv, and never wins in a pool.
struct Window {
  int kernel = 1;
  int stride = 1;
  int padding = 0;
  int dilation = 1;
  bool ceil = false;  // Whether a pool also takes a last window that hangs over the edge.

  [[nodiscard]] int extent() const { return (kernel - 1) * dilation + 1; }
  bool operator==(const Window&) const = default;
};

namespace op {

struct Input {};

// The kernel of a transposed conv is a multiple of its stride.
struct Conv {
  Window window = {};
  int groups = 1;
  bool transposed = false;
  bool bias = false;
  // The name of a batch norm that follows, if any. Backends fold it into the conv's weights, unless
  // training asks for the batch's statistics.
  std::string norm = {};
  std::string layer_scale = {};  // The name of a tensor that then scales each channel, if any.
};

struct Activate {
  Activation function = Activation::relu;
};

struct MaxPool {
  Window window;
};

// Puts the first input back where a max pool of the second found it, among zeros.
struct MaxUnpool {
  int kernel = 1;  // Also the stride.
};

struct GlobalAveragePool {};

struct Add {};
struct Mean {};    // Of all its inputs.
struct Concat {};  // Along the channels.

// Multiplies each channel of the first input by the second, a 1x1 map.
struct Gate {};

// Both are bilinear, with pixel centres aligned.
struct ResizeLike {};  // The first input, at the second's size.
struct Downsample {
  float scale = 1;  // Of each side.
  [[nodiscard]] Size output_size(Size input) const;
};

// Does nothing outside training.
struct Dropout {
  float rate = 0;
  bool elementwise = false;  // If not, it zeroes whole channels.
};

// x / (1 + alpha * the mean of x^2 over the channels around it)^beta (Krizhevsky et al. 2012).
// Channels past either end count as 0.
struct LocalResponseNorm {
  static constexpr int kChannels = 5;
  static constexpr float kAlpha = 1e-4F;
  static constexpr float kBeta = 0.75F;
};

// The larger of channels i and i + n/2 (Goodfellow et al. 2013).
struct Maxout {};

// Reads each cell's channels row by row, as a square of cells with one channel.
struct DepthToSpace {
  int block = 1;
};

// A square at the top of its input.
struct Crop {
  int left = 0;
  int side = 0;
};

// One row: a class token and then every cell, each plus its position embedding.
struct ToTokens {
  int embedded_side = 0;  // Of the stored grid of embeddings, which is interpolated.
};

// The first input's tokens, less the class token, as a map of the second's size.
struct FromTokens {};

struct LayerNorm {};  // Over each cell's channels.

// Scaled dot-product attention (Vaswani et al. 2017). Its inputs are the queries, keys and values.
struct Attention {
  int heads = 1;
};

// The rest make the output stage. They run in fp32, and give one channel. Those that have a weight
// find it under the node's name. In training, it may have a first dimension for the batch.

// The second channel less the first: the log odds of two classes' logits.
struct LogOdds {};

// The first channel, plus centre biases that the picture chooses. Its weight is [count, height,
// width], and each of those is weighted by the mean of one of the next channels.
struct MixBiases {};

// Its weight is sigma, in cells.
struct GaussianBlur {
  Border border = Border::renormalise;
  double truncate = 4;  // The kernel's radius, in sigmas.
  [[nodiscard]] AxisFilter filter(int length, double sigma) const;
};

struct Upsample {
  int factor = 1;
  Interpolation interpolation = Interpolation::linear;
  [[nodiscard]] AxisFilter filter(int length) const;
};

struct Gain {};           // Multiplies by its weight.
struct AddCentreBias {};  // Adds its weight, by stretch_centre_bias().

struct Affine {
  double scale = 1;
  double shift = 0;
};

struct Sigmoid {};
struct Clip {};  // To [0, 1].
struct Step {};  // 1 above 0, and else 0.
struct SubtractMin {};
struct SpatialSoftmax {};

using Postprocess = std::variant<LogOdds, MixBiases, GaussianBlur, Upsample, Gain, AddCentreBias,
                                 Affine, Sigmoid, Clip, Step, SubtractMin, SpatialSoftmax>;

}  // namespace op

// A backend visits this, so it does not compile until it has a case for every operator.
using Op = std::variant<op::Input, op::Conv, op::Activate, op::MaxPool, op::MaxUnpool,
                        op::GlobalAveragePool, op::Add, op::Mean, op::Concat, op::Gate,
                        op::ResizeLike, op::Downsample, op::Dropout, op::LocalResponseNorm,
                        op::Maxout, op::DepthToSpace, op::Crop, op::ToTokens, op::FromTokens,
                        op::LayerNorm, op::Attention, op::Postprocess>;

inline constexpr float kBatchNormEpsilon = 1e-5F;
inline constexpr float kLayerNormEpsilon = 1e-6F;

}  // namespace fovea
