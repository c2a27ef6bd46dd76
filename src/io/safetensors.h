// Reads and writes the safetensors format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>

#include "fovea/error.h"
#include "imgproc/tensor.h"

namespace fovea {

// The content of a safetensors file (https://github.com/huggingface/safetensors).
struct TensorFile {
  std::map<std::string, std::string> metadata;
  Weights tensors;
  std::map<std::string, std::string> blobs = {};  // The tensors of type U8, as their bytes.
};

// The key of the checksum that encode_safetensors adds to the metadata.
inline constexpr const char* kChecksumKey = "crc32";

// The key of the version of fovea's own formats. A later one may change anything, even the
// checksum.
inline constexpr const char* kVersionKey = "format_version";
class LaterVersion : public Error {
 public:
  using Error::Error;
};

// How to store conv kernels. Every other tensor is small, and is always stored in full. In int8,
// each filter has a scale in the tensor NAME.scales, and small kernels stay in full too.
enum class Storage : std::uint8_t { fp32, fp16, int8 };

// By a file's first kSafetensorsHead bytes: a length, and the start of a header in JSON.
inline constexpr std::size_t kSafetensorsHead = 9;
bool is_safetensors(std::string_view head);

enum class Checksum : std::uint8_t { crc32, none };
std::string encode_safetensors(const TensorFile& file, Storage kernels,
                               Checksum kind = Checksum::crc32);

// The bytes of a file, or only its first few if they show that it is of another kind.
std::string read_safetensors(const std::filesystem::path& file);

// The start of a file, as far as decode_safetensors_metadata() needs it.
std::string read_safetensors_header(const std::filesystem::path& file);
// Checks the version, but cannot check the checksum. Throws Error with the cause alone.
std::map<std::string, std::string> decode_safetensors_metadata(std::string_view header,
                                                               int latest_version);

// Reads the tensors in F32, F16, BF16, U8 and scaled I8 that are `wanted`, and skips the
// rest, such as a batch norm's counter. Checks the version and the checksum, if there are any.
// Throws Error with the cause alone: the caller knows the file.
TensorFile decode_safetensors(std::string_view bytes,
                              int latest_version = std::numeric_limits<int>::max(),
                              const std::function<bool(const std::string& name)>& wanted = {});

}  // namespace fovea
