// Preprocessing: a network's input size and normalisation.
#pragma once

#include <array>
#include <optional>

#include "fovea/raster.h"
#include "imgproc/normalisation.h"
#include "model/patches.h"

namespace fovea {

// How a picture becomes a network's input.
struct InputStage {
  // Every picture is stretched to this size, if there is one.
  std::optional<Size> fixed = {};
  // Otherwise a picture is scaled to about this many pixels, keeping its shape,
  int pixels = 384 * 288;
  // or to more, to give a panorama a short side of at least this,
  int min_side = 224;
  // as far as its long side stays within this.
  int max_side = 2048;
  // Each side is then rounded to a multiple of this. That makes the strides of the network come out
  // even, and leaves few sizes to compile kernels for.
  int multiple = 32;
  // A picture that is then much longer than this is read in overlapping tiles of this length, so
  // that the network sees only shapes like those it learned from. 0 for never.
  int window = 0;
  // Of R, G and B in [0, 1]. ImageNet's, which most pretrained backbones expect.
  std::array<float, 3> mean = {0.485F, 0.456F, 0.406F};
  std::array<float, 3> deviation = {0.229F, 0.224F, 0.225F};
  std::optional<Patches> patches = {};

  void validate() const;  // Throws Error with the cause alone.
  [[nodiscard]] Size size_for(Size picture) const;
  [[nodiscard]] bool needs_tiling(Size scaled) const;
  [[nodiscard]] Size tile_size(Size scaled) const;  // `scaled` itself, if it needs no tiling.
  // What the graph reads: the picture at that size, or else the mosaic of its patches.
  [[nodiscard]] Rgb arrange(Rgb picture) const;
  [[nodiscard]] Normalisation normalisation() const { return {mean, deviation}; }

  bool operator==(const InputStage&) const = default;
};

}  // namespace fovea
