#include "io/npy.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "fovea/npy.h"
#include "imgproc/resample.h"

namespace fovea {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr bool kBig = std::endian::native == std::endian::big;
constexpr const char* kRemedy = " Save a height x width array of numbers with numpy.save.";

template <typename T>
T load(const char* bytes, bool swapped) {
  std::array<char, sizeof(T)> copy{};
  std::memcpy(copy.data(), bytes, sizeof(T));
  if (swapped) std::ranges::reverse(copy);
  return std::bit_cast<T>(copy);
}

template <typename T>
double number(const char* bytes, bool swapped) {
  return static_cast<double>(load<T>(bytes, swapped));
}

// The header is a Python dictionary. This is what follows `key`, between `open` and `close`.
std::string_view find_entry(std::string_view header, std::string_view key, char open, char close) {
  const std::size_t start = header.find(open, header.find(':', header.find(key)));
  if (start == std::string_view::npos) return {};
  return header.substr(start + 1, header.find(close, start + 1) - start - 1);
}

// Of the array as it lies in C order. Axes of length 1 are dropped, as a batch's and a channel's.
Size parse_shape(std::string_view shape, const std::string& name) {
  std::vector<double> axes;
  for (const std::string_view axis : split(shape, ",")) {
    if (!trim(axis).empty()) axes.push_back(parse_number(trim(axis)).value_or(0));
  }
  while (axes.size() > 2 && axes.front() == 1) axes.erase(axes.begin());
  while (axes.size() > 2 && axes.back() == 1) axes.pop_back();
  if (axes.size() != 2 || std::ranges::min(axes) < 1 || std::ranges::max(axes) > 1e9) {
    fail(ErrorCode::unsupported_format, name, ": has the shape (", shape, ").", kRemedy);
  }
  return {static_cast<int>(axes[1]), static_cast<int>(axes[0])};
}

std::string_view take_header(std::string_view& bytes, const std::string& name) {
  if (bytes.size() < 12 || !bytes.starts_with(kMagic)) {
    fail(ErrorCode::corrupt, name, ": is not an .npy file.", kRemedy);
  }
  const bool first_version = bytes[6] == 1;
  const std::size_t length =
      first_version ? load<std::uint16_t>(&bytes[8], kBig) : load<std::uint32_t>(&bytes[8], kBig);
  bytes.remove_prefix(first_version ? 10 : 12);
  const std::string_view header = bytes.substr(0, length);
  bytes.remove_prefix(header.size());
  return header;
}

}  // namespace

Size decode_npy_size(std::string_view head, const std::string& name) {
  return parse_shape(find_entry(take_header(head, name), "shape", '(', ')'), name);
}

std::string encode_npy(const Map& map) {
  constexpr std::size_t kHeaderBytes = 128;  // A multiple of 64, as the format asks.
  std::string npy = "\x93NUMPY";
  npy += {1, 0, kHeaderBytes - 10, 0};  // The version, and the length of the rest of the header.
  npy += "{'descr': '<f4', 'fortran_order': False, 'shape': (" + std::to_string(map.size.height) +
         ", " + std::to_string(map.size.width) + "), }";
  npy.resize(kHeaderBytes - 1, ' ');
  npy += '\n';
  npy.append(reinterpret_cast<const char*>(map.values.data()), map.values.size() * sizeof(float));
  return npy;
}

Field decode_npy(std::string_view bytes, const std::string& name) {
  const std::string_view header = take_header(bytes, name);

  static const std::map<std::string_view, double (*)(const char*, bool)> readers = {
      {"f2", number<_Float16>},      {"f4", number<float>},         {"f8", number<double>},
      {"b1", number<std::uint8_t>},  {"u1", number<std::uint8_t>},  {"u2", number<std::uint16_t>},
      {"u4", number<std::uint32_t>}, {"u8", number<std::uint64_t>}, {"i1", number<std::int8_t>},
      {"i2", number<std::int16_t>},  {"i4", number<std::int32_t>},  {"i8", number<std::int64_t>}};
  const std::string_view type = find_entry(header, "descr", '\'', '\'');
  const auto reader = readers.find(type.empty() ? type : type.substr(1));
  if (reader == readers.end()) {
    fail(ErrorCode::unsupported_format, name, ": holds the type \"", type, "\".", kRemedy);
  }
  const Size size = parse_shape(find_entry(header, "shape", '(', ')'), name);
  const std::size_t width = type[2] - '0';
  if (bytes.size() / width < size.area()) {
    fail(ErrorCode::corrupt, name, ": is cut off. Copy or save it again.");
  }

  const bool by_columns = trim(find_entry(header, "fortran_order", ':', ',')).starts_with("True");
  const bool swapped = (type[0] == '>') != kBig;
  Field field(by_columns ? Size{size.height, size.width} : size);
  for (std::size_t i = 0; i < size.area(); ++i) {
    field.values[i] = reader->second(&bytes[i * width], swapped);
  }
  return by_columns ? transposed(field) : field;
}

}  // namespace fovea
