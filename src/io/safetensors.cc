#include "io/safetensors.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <span>
#include <vector>

#include <memory>
#include "base/fail.h"
#include "imgproc/kernels.h"
#include "io/files.h"
#include "io/json.h"

namespace fovea {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

using nlohmann::json;

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kLongestHeader = 100'000'000;  // The format's own limit.
constexpr const char* kMetadataKey = "__metadata__";
constexpr const char* kScalesSuffix = ".scales";

template <typename T>
T load(std::string_view bytes, std::size_t index) {
  T value;
  std::memcpy(&value, bytes.data() + index * sizeof value, sizeof value);
  return value;
}

template <typename T>
void append(std::string& bytes, T value) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// A fraction would be cut in silence.
template <typename T>
T whole_numbers(const json& list) {
  if (!std::ranges::all_of(list, &json::is_number_unsigned))
    fail(ErrorCode::corrupt, "its header has a size or offset that is not a whole number");
  return list.get<T>();
}

std::array<std::size_t, 2> offsets_of(const json& entry) {
  return whole_numbers<std::array<std::size_t, 2>>(entry.at("data_offsets"));
}

// CRC-32 of the metadata and of each tensor's name, type, shape and bytes, in the order of their
// names. It does not depend on the layout, so it survives a rewrite by another safetensors library.
std::string checksum(const json& header, std::string_view data) {
  uLong crc = 0;
  const auto add = [&crc](std::string_view bytes) {
    crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  for (const auto& [key, value] : header.at(kMetadataKey).items()) {
    if (key != kChecksumKey) add(key + value.get<std::string>());
  }
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadataKey) continue;
    const auto [begin, end] = offsets_of(entry);
    add(name + entry.at("dtype").get<std::string>() + entry.at("shape").dump());
    add(data.substr(begin, end - begin));
  }
  return std::to_string(crc);
}

// In bytes, of the types that are read.
const std::map<std::string, std::size_t>& type_widths() {
  static const std::map<std::string, std::size_t> widths = {
      {"F32", 4}, {"F16", 2}, {"BF16", 2}, {"I8", 1}};
  return widths;
}

Tensor decode_tensor(const std::string& name, const std::string& type, const Shape& shape,
                     std::string_view bytes) {
  const std::size_t width = type_widths().at(type);
  auto expected = static_cast<double>(width);  // A double, which no shape can overflow.
  for (const std::int64_t length : shape) {
    if (length < 0) fail(ErrorCode::corrupt, "its tensor ", name, " has a negative size");
    expected *= static_cast<double>(length);
  }
  if (expected != static_cast<double>(bytes.size())) {
    fail(ErrorCode::corrupt, "the bytes of its tensor ", name, " do not match its shape");
  }
  Tensor tensor{shape, std::vector<float>(bytes.size() / width)};
  if (type == "F16") {
    widen_fp16(std::to_address(bytes.begin()), tensor.values);
    return tensor;
  }
  if (type == "I8") {
    std::copy_n(reinterpret_cast<const std::int8_t*>(bytes.data()), bytes.size(),
                tensor.values.begin());
    return tensor;
  }
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    tensor.values[i] =
        width == 4 ? load<float>(bytes, i)
                   : std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(bytes, i)} << 16U);
  }
  return tensor;
}

// Rounds each filter to whole numbers from -127 to 127, and returns what 1 stands for in each.
Tensor quantise_filters(Tensor& kernel) {
  Tensor scales{{kernel.shape[0]}, {}};
  const std::size_t length = kernel.values.size() / kernel.shape[0];
  for (std::size_t first = 0; first < kernel.values.size(); first += length) {
    const std::span<float> filter = std::span(kernel.values).subspan(first, length);
    const auto [least, most] = std::ranges::minmax(filter);
    const float scale = scales.values.emplace_back(std::max({-least, most, 1e-30F}) / 127);
    for (float& value : filter) value = std::nearbyint(value / scale);
  }
  return scales;
}

void dequantise_filters(const std::string& name, Weights& tensors) {
  const auto scales = tensors.extract(name + kScalesSuffix);
  Tensor& kernel = tensors[name];
  if (scales.empty() || kernel.values.empty() || kernel.shape.empty() ||
      scales.mapped().shape != Shape{kernel.shape[0]}) {
    tensors.erase(name);  // These are some other program's integers.
    return;
  }
  const std::size_t length = kernel.values.size() / kernel.shape[0];
  for (std::size_t first = 0; const float scale : scales.mapped().values) {
    for (float& value : std::span(kernel.values).subspan(first, length)) value *= scale;
    first += length;
  }
}

TensorFile decode(const json& header, std::string_view data,
                  const std::function<bool(const std::string&)>& wanted) {
  TensorFile file;
  std::vector<std::string> quantised;
  std::size_t used = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadataKey) {
      entry.get_to(file.metadata);
      continue;
    }
    const auto [begin, end] = offsets_of(entry);
    if (end > data.size()) fail(ErrorCode::corrupt, "it is cut off before the end of ", name);
    used += end - begin;
    if (begin > end || used > data.size()) {
      fail(ErrorCode::corrupt, "its tensors overlap");
    }
    const std::string type = entry.at("dtype");
    if (wanted && !wanted(name)) continue;
    if (type == "U8") file.blobs[name] = data.substr(begin, end - begin);
    if (!type_widths().contains(type)) continue;
    file.tensors[name] = decode_tensor(name, type, whole_numbers<Shape>(entry.at("shape")),
                                       data.substr(begin, end - begin));
    if (type == "I8") quantised.push_back(name);
  }
  for (const std::string& name : quantised) dequantise_filters(name, file.tensors);
  if (used != data.size()) fail(ErrorCode::corrupt, "it has bytes that belong to no tensor");
  return file;
}

// Leaves `bytes` at the tensors' data.
json take_header(std::string_view& bytes, int latest_version) {
  if (bytes.size() <= kLengthBytes) fail(ErrorCode::corrupt, "it is empty or cut off");
  if (!is_safetensors(bytes)) fail(ErrorCode::unsupported_format, "it is not a safetensors file");
  const auto length = load<std::uint64_t>(bytes, 0);
  bytes.remove_prefix(kLengthBytes);
  if (length > bytes.size()) fail(ErrorCode::corrupt, "it is cut off inside its header");
  json header = parse_json(bytes.substr(0, length));
  if (header.contains(kMetadataKey) && header[kMetadataKey].is_null()) header.erase(kMetadataKey);
  const std::string version = header.value(kMetadataKey, json::object()).value(kVersionKey, "0");
  if (std::strtod(version.c_str(), nullptr) > latest_version) {
    throw LaterVersion(ErrorCode::unsupported_format,
                       message("it has format version ", version,
                               ", and this fovea reads up to version ", latest_version));
  }
  bytes.remove_prefix(length);
  return header;
}

}  // namespace

bool is_safetensors(std::string_view head) {
  return head.size() >= kSafetensorsHead && head[kLengthBytes] == '{' &&
         load<std::uint64_t>(head, 0) <= kLongestHeader;
}

std::string read_safetensors(const std::filesystem::path& file) {
  require_within(file, limits::kModel);
  const std::string head = read_file(file, kSafetensorsHead);
  return is_safetensors(head) ? read_file(file) : head;
}

std::string encode_safetensors(const TensorFile& file, Storage kernels, Checksum kind) {
  json header = {{kMetadataKey, file.metadata}};
  std::string data;
  const auto add = [&]<typename T>(const std::string& name, const Tensor& tensor, const char* type,
                                   T /*of_each_value*/) {
    const std::size_t begin = data.size();
    for (const float value : tensor.values) append(data, static_cast<T>(value));
    header[name] = {
        {"dtype", type}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  };
  // The wider type goes first, which keeps every tensor aligned.
  constexpr std::size_t kSmallKernel = 10'000;
  std::vector<std::string> halved;
  Weights quantised;
  for (const auto& [name, tensor] : file.tensors) {
    const bool is_kernel = tensor.shape.size() == 4;
    if (is_kernel && kernels == Storage::fp16) {
      halved.push_back(name);
    } else if (is_kernel && kernels == Storage::int8 && tensor.values.size() >= kSmallKernel) {
      Tensor& kernel = quantised[name] = tensor;
      add(name + kScalesSuffix, quantise_filters(kernel), "F32", float{});
    } else {
      add(name, tensor, "F32", float{});
    }
  }
  for (const std::string& name : halved) add(name, file.tensors.at(name), "F16", _Float16{});
  for (const auto& [name, kernel] : quantised) add(name, kernel, "I8", std::int8_t{});
  for (const auto& [name, bytes] : file.blobs) {
    header[name] = {{"dtype", "U8"},
                    {"shape", Shape{std::ssize(bytes)}},
                    {"data_offsets", {data.size(), data.size() + bytes.size()}}};
    data += bytes;
  }
  if (kind == Checksum::crc32) header[kMetadataKey][kChecksumKey] = checksum(header, data);

  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  std::string bytes;
  append<std::uint64_t>(bytes, text.size());
  return bytes + text + data;
}

std::string read_safetensors_header(const std::filesystem::path& file) {
  const std::string head = read_file(file, kSafetensorsHead);
  return is_safetensors(head) ? read_file(file, kLengthBytes + load<std::uint64_t>(head, 0)) : head;
}

std::map<std::string, std::string> decode_safetensors_metadata(std::string_view header,
                                                               int latest_version) try {
  return take_header(header, latest_version).value(kMetadataKey, json::object());
} catch (const json::exception&) {
  fail(ErrorCode::corrupt, "its header is damaged");
}

TensorFile decode_safetensors(std::string_view bytes, int latest_version,
                              const std::function<bool(const std::string&)>& wanted) try {
  const json header = take_header(bytes, latest_version);
  TensorFile file = decode(header, bytes, wanted);
  const auto stored = file.metadata.find(kChecksumKey);
  if (stored != file.metadata.end() && stored->second != checksum(header, bytes)) {
    fail(ErrorCode::corrupt, "it has been altered or damaged, as its checksum shows");
  }
  return file;
} catch (const json::exception&) {
  fail(ErrorCode::corrupt, "its header is damaged");
}

}  // namespace fovea
