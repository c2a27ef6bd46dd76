#include "graph/safetensors.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/fail.h"
#include "core/files.h"
#include "core/json.h"
#include "core/simd.h"

namespace fovea {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

using nlohmann::json;

constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kLongestHeader = 100'000'000;  // The format's own limit.
constexpr const char* kMetadataKey = "__metadata__";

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

FOVEA_VECTORISED void widen_fp16(std::string_view bytes, std::vector<float>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(load<_Float16>(bytes, i));
  }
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

Tensor decode_tensor(const std::string& name, const std::string& type, const Shape& shape,
                     std::string_view bytes) {
  const std::size_t width = type == "F32" ? 4 : 2;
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
    widen_fp16(bytes, tensor.values);
    return tensor;
  }
  for (std::size_t i = 0; i < tensor.values.size(); ++i) {
    tensor.values[i] =
        width == 4 ? load<float>(bytes, i)
                   : std::bit_cast<float>(std::uint32_t{load<std::uint16_t>(bytes, i)} << 16U);
  }
  return tensor;
}

TensorFile decode(const json& header, std::string_view data) {
  TensorFile file;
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
    if (type == "F32" || type == "F16" || type == "BF16") {
      file.tensors[name] = decode_tensor(name, type, whole_numbers<Shape>(entry.at("shape")),
                                         data.substr(begin, end - begin));
    }
  }
  if (used != data.size()) fail(ErrorCode::corrupt, "it has bytes that belong to no tensor");
  return file;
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

std::string encode_safetensors(const TensorFile& file, Storage kernels) {
  json header = {{kMetadataKey, file.metadata}};
  std::string data;
  // The wider type goes first, which keeps every tensor aligned.
  for (const bool half : {false, true}) {
    for (const auto& [name, tensor] : file.tensors) {
      if (half != (kernels == Storage::fp16 && tensor.shape.size() == 4)) continue;
      const std::size_t begin = data.size();
      for (const float value : tensor.values) {
        half ? append(data, static_cast<_Float16>(value)) : append(data, value);
      }
      header[name] = {{"dtype", half ? "F16" : "F32"},
                      {"shape", tensor.shape},
                      {"data_offsets", {begin, data.size()}}};
    }
  }
  header[kMetadataKey][kChecksumKey] = checksum(header, data);

  std::string text = header.dump();
  text.resize((text.size() + 7) / 8 * 8, ' ');
  std::string bytes;
  append<std::uint64_t>(bytes, text.size());
  return bytes + text + data;
}

TensorFile decode_safetensors(std::string_view bytes, int latest_version) {
  if (bytes.size() <= kLengthBytes) fail(ErrorCode::corrupt, "it is empty or cut off");
  if (!is_safetensors(bytes)) fail(ErrorCode::unsupported_format, "it is not a safetensors file");
  const auto length = load<std::uint64_t>(bytes, 0);
  bytes.remove_prefix(kLengthBytes);
  if (length > bytes.size()) fail(ErrorCode::corrupt, "it is cut off inside its header");
  try {
    const json header = parse_json(bytes.substr(0, length));
    const std::string version = header.value(kMetadataKey, json::object()).value(kVersionKey, "0");
    if (std::strtod(version.c_str(), nullptr) > latest_version) {
      throw LaterVersion(ErrorCode::unsupported_format,
                         message("it has format version ", version,
                                 ", and this fovea reads up to version ", latest_version));
    }
    const std::string_view data = bytes.substr(length);
    TensorFile file = decode(header, data);
    const auto stored = file.metadata.find(kChecksumKey);
    if (stored != file.metadata.end() && stored->second != checksum(header, data)) {
      fail(ErrorCode::corrupt, "it has been altered or damaged, as its checksum shows");
    }
    return file;
  } catch (const json::exception&) {
    fail(ErrorCode::corrupt, "its header is damaged");
  }
}

}  // namespace fovea
