// The field numbers are those of onnx.proto. Writing them takes two kinds of field, where libonnx
// would have every start of fovea load protobuf and Abseil.

#include "backends/onnx/onnx_file.h"

#include <span>
#include <string_view>

namespace fovea {
namespace {

constexpr int kFloat = 1;
constexpr int kInt64 = 7;

std::string varint(std::uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
  return bytes + static_cast<char>(value);
}

std::string field(std::uint64_t number, std::int64_t value) {
  return varint(8 * number) + varint(static_cast<std::uint64_t>(value));
}

std::string field(std::uint64_t number, std::string_view bytes) {
  return (varint(8 * number + 2) + varint(bytes.size())).append(bytes);
}

template <typename T>
std::string_view raw(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

std::string initializer(const std::string& name, const Shape& shape, int type,
                        std::string_view bytes) {
  std::string tensor;
  for (const std::int64_t length : shape) tensor += field(1, length);
  return field(5, tensor + field(2, type) + field(8, name) + field(9, bytes));
}

std::string value_info(const std::string& name, const OnnxFile::Dimensions& shape) {
  std::string dimensions;
  for (const auto& length : shape) {
    dimensions += field(
        1, std::visit([&](const auto& own) { return field(1 + length.index(), own); }, length));
  }
  return field(1, name) + field(2, field(1, field(1, kFloat) + field(2, dimensions)));
}

// The value, and then its type.
std::string attribute(std::int64_t value) { return field(3, value) + field(20, 2); }

std::string attribute(float value) {
  return varint(8 * 2 + 5).append(raw<float>({&value, 1})) + field(20, 1);
}

std::string attribute(const std::string& value) { return field(4, value) + field(20, 3); }

std::string attribute(const Shape& values) {
  std::string bytes;
  for (const std::int64_t value : values) bytes += field(8, value);
  return bytes + field(20, 7);
}

}  // namespace

void OnnxFile::input(const std::string& name, const Dimensions& shape) {
  graph_ += field(11, value_info(name, shape));
}

void OnnxFile::output(const std::string& name, const std::string& value, const Dimensions& shape) {
  add_node("Identity", {value}, {name}, {});
  graph_ += field(12, value_info(name, shape));
}

std::string OnnxFile::constant(const std::string& name, const Tensor& tensor) {
  if (constants_.insert(name).second)
    graph_ += initializer(name, tensor.shape, kFloat, raw<float>(tensor.values));
  return name;
}

std::string OnnxFile::integers(const Shape& values) {
  std::string name = unique_name("integers");
  graph_ += initializer(name, {std::ssize(values)}, kInt64, raw<std::int64_t>(values));
  return name;
}

std::string OnnxFile::add(const std::string& op, const std::vector<std::string>& inputs,
                          const Attributes& attributes, int outputs) {
  std::vector<std::string> names(outputs);
  for (std::string& name : names) name = unique_name(op);
  add_node(op, inputs, names, attributes);
  return names.back();
}

std::string OnnxFile::slice(const std::string& x, std::int64_t axis, std::int64_t start,
                            std::int64_t length) {
  return add("Slice", {x, integers({start}), integers({start + length}), integers({axis})});
}

std::string OnnxFile::length(const std::string& x, std::int64_t axis) {
  return add("Cast", {add("Squeeze", {slice(add("Shape", {x}), 0, axis, 1)})}, {{"to", kFloat}});
}

std::string OnnxFile::shape_with_sides(const std::string& x, const std::string& height,
                                       const std::string& width) {
  const auto as_list = [&](const std::string& side) {
    return reshape(add("Cast", {side}, {{"to", kInt64}}), {1});
  };
  return add("Concat", {slice(add("Shape", {x}), 0, 0, 2), as_list(height), as_list(width)},
             {{"axis", 0}});
}

void OnnxFile::add_node(const std::string& op, const std::vector<std::string>& inputs,
                        const std::vector<std::string>& outputs, const Attributes& attributes) {
  std::string node;
  for (const std::string& name : inputs) node += field(1, name);
  for (const std::string& name : outputs) node += field(2, name);
  node += field(3, outputs.front()) + field(4, op);
  for (const auto& [name, value] : attributes) {
    node +=
        field(5, field(1, name) + std::visit([](const auto& v) { return attribute(v); }, value));
  }
  graph_ += field(1, node);
}

std::string OnnxFile::bytes(const std::string& description) const {
  constexpr int kIrVersion = 8;
  constexpr int kOpset = 17;
  return field(1, kIrVersion) + field(2, "fovea") + field(6, description) +
         field(7, field(2, "fovea") + graph_) + field(8, field(2, kOpset));
}

}  // namespace fovea
