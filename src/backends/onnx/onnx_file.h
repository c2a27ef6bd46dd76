// A writer of ONNX's protobuf encoding.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "imgproc/tensor.h"

namespace fovea {

// An ONNX model of opset 17, as it is written. Values go by their names.
class OnnxFile {
 public:
  using Attribute = std::variant<std::int64_t, float, std::string, Shape>;
  using Attributes = std::map<std::string, Attribute>;

  // Each a length, or the name of a dynamic one.
  using Dimensions = std::vector<std::variant<std::int64_t, std::string>>;

  void input(const std::string& name, const Dimensions& shape);
  void output(const std::string& name, const std::string& value, const Dimensions& shape);

  // A name that is already taken keeps its first tensor.
  std::string constant(const std::string& name, const Tensor& tensor);
  std::string constant(const Tensor& tensor) { return constant(unique_name("constant"), tensor); }
  std::string scalar(double value) { return constant({{}, {static_cast<float>(value)}}); }
  std::string integers(const Shape& values);

  // Returns the last of the operator's first `outputs` results.
  std::string add(const std::string& op, const std::vector<std::string>& inputs,
                  const Attributes& attributes = {}, int outputs = 1);
  std::string with_scalar(const std::string& op, const std::string& x, double number) {
    return add(op, {x, scalar(number)});
  }
  // A 0 keeps the length that the axis has.
  std::string reshape(const std::string& x, const Shape& shape) {
    return add("Reshape", {x, integers(shape)});
  }
  std::string reshape_like(const std::string& x, const std::string& other) {
    return add("Reshape", {x, add("Shape", {other})});
  }
  std::string transpose(const std::string& x, const Shape& order) {
    return add("Transpose", {x}, {{"perm", order}});
  }
  std::string slice(const std::string& x, std::int64_t axis, std::int64_t start,
                    std::int64_t length);
  // To [0, 1].
  std::string clip(const std::string& x) { return add("Clip", {x, scalar(0), scalar(1)}); }

  // An axis' length when the model runs, as a float.
  std::string length(const std::string& x, std::int64_t axis);
  // The shape of the map `x`, with these lengths for its height and width.
  std::string shape_with_sides(const std::string& x, const std::string& height,
                               const std::string& width);

  [[nodiscard]] std::string bytes(const std::string& description) const;

 private:
  std::string unique_name(const std::string& stem) { return stem + '_' + std::to_string(names_++); }
  void add_node(const std::string& op, const std::vector<std::string>& inputs,
                const std::vector<std::string>& outputs, const Attributes& attributes);

  std::string graph_;
  std::set<std::string> constants_;
  int names_ = 0;
};

}  // namespace fovea
