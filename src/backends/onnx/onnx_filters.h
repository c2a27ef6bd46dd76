// Resizing and blurring in ONNX, as a matrix on each side of a map. Its Resize has no antialiasing
// before opset 18, and runtimes differ at the borders.
#pragma once

#include <optional>
#include <string>

#include "backends/onnx/onnx_file.h"
#include "imgproc/resample.h"

namespace fovea {

// A value in an ONNX file, of the shape [pictures, channels, height, width].
struct OnnxMap {
  std::string name;
  std::optional<Size> size;  // Nothing if it is dynamic.
};

OnnxMap write_filter(const OnnxMap& map, const AxisFilter& across, const AxisFilter& down,
                     OnnxFile& file);

// In these, the model computes the matrices when it runs. Sides are as OnnxFile::length() gives
// them, borders are Border::renormalise, and the interpolation is linear or cubic.
std::string write_dynamic_resize(const std::string& map, const std::string& height,
                                 const std::string& width, Interpolation interpolation,
                                 OnnxFile& file);
std::string write_dynamic_blur(const std::string& map, double sigma, double radius, OnnxFile& file);

// To the size of `other`, in whichever of the two ways suits them.
OnnxMap write_resize_like(const OnnxMap& map, const OnnxMap& other, Interpolation interpolation,
                          OnnxFile& file);

}  // namespace fovea
