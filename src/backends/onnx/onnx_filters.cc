#include "backends/onnx/onnx_filters.h"

#include <algorithm>
#include <functional>

namespace fovea {
namespace {

// From distances in input pixels, or when shrinking in output pixels, to weights.
using Kernel = std::function<std::string(const std::string&)>;

// [outputs, inputs]
std::string write_matrix(const std::string& inputs, const std::string& outputs,
                         const Kernel& kernel, OnnxFile& file) {
  const auto centres = [&](const std::string& count) {
    return file.add("Range", {file.scalar(0.5), count, file.scalar(1)});
  };
  const std::string step = file.add("Div", {inputs, outputs});
  const std::string places = file.reshape(file.add("Mul", {centres(outputs), step}), {-1, 1});
  const std::string distances = file.add("Abs", {file.add("Sub", {centres(inputs), places})});
  const std::string weights =
      kernel(file.add("Div", {distances, file.with_scalar("Max", step, 1)}));
  return file.add("Div", {weights, file.add("ReduceSum", {weights, file.integers({1})})});
}

std::string write_dynamic_filter(const std::string& map, const std::string& height,
                                 const std::string& width, const Kernel& kernel, OnnxFile& file) {
  const std::string down = write_matrix(file.length(map, 2), height, kernel, file);
  const std::string across = write_matrix(file.length(map, 3), width, kernel, file);
  return file.add("MatMul", {down, file.add("MatMul", {map, file.transpose(across, {1, 0})})});
}

}  // namespace

OnnxMap write_filter(const OnnxMap& map, const AxisFilter& across, const AxisFilter& down,
                     OnnxFile& file) {
  const auto [width, height] = map.size.value_or(Size());
  const std::string left = file.constant(to_tensor(filter_matrix(down, height)));
  const std::string right = file.constant(to_tensor(transposed(filter_matrix(across, width))));
  return {file.add("MatMul", {left, file.add("MatMul", {map.name, right})}),
          Size{across.outputs(), down.outputs()}};
}

std::string write_dynamic_resize(const std::string& map, const std::string& height,
                                 const std::string& width, Interpolation interpolation,
                                 OnnxFile& file) {
  const Kernel kernel = [&](const std::string& d) {
    const auto short_of = [&](double reach) {
      return file.add("Relu", {file.add("Sub", {file.scalar(reach), d})});
    };
    if (interpolation == Interpolation::linear) return short_of(1);
    // Catmull-Rom is u^2 (u - 1) / 2 - 2 v^2 (v - 1/2), with u = max(0, 2 - d), v = max(0, 1 - d).
    const auto term = [&](double reach, double factor) {
      const std::string u = short_of(reach);
      const std::string cubic =
          file.add("Mul", {file.add("Mul", {u, u}), file.with_scalar("Sub", u, reach / 2)});
      return file.with_scalar("Mul", cubic, factor);
    };
    const std::string outer = term(2, 0.5);
    return file.add("Sub", {outer, term(1, 2)});
  };
  return write_dynamic_filter(map, height, width, kernel, file);
}

std::string write_dynamic_blur(const std::string& map, double sigma, double radius,
                               OnnxFile& file) {
  const Kernel kernel = [&](const std::string& d) {
    const double scale = -0.5 / std::max(1e-6, sigma * sigma);
    const std::string bell =
        file.add("Exp", {file.with_scalar("Mul", file.add("Mul", {d, d}), scale)});
    return file.add("Mul", {bell, file.clip(file.add("Sub", {file.scalar(radius + 1), d}))});
  };
  return write_dynamic_filter(map, file.length(map, 2), file.length(map, 3), kernel, file);
}

OnnxMap write_resize_like(const OnnxMap& map, const OnnxMap& other, Interpolation interpolation,
                          OnnxFile& file) {
  if (map.size && other.size) {
    if (map.size == other.size) return map;
    return write_filter(map, resize_filter(map.size->width, other.size->width, interpolation),
                        resize_filter(map.size->height, other.size->height, interpolation), file);
  }
  const auto side = [&](int Size::* own, int axis) {
    return other.size ? file.scalar((*other.size).*own) : file.length(other.name, axis);
  };
  const std::string height = side(&Size::height, 2);
  return {write_dynamic_resize(map.name, height, side(&Size::width, 3), interpolation, file),
          other.size};
}

}  // namespace fovea
