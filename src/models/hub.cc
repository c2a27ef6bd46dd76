#include "models/hub.h"

#include <algorithm>
#include <filesystem>

#include "core/fail.h"
#include "core/files.h"
#include "core/text.h"
#include "graph/safetensors.h"
#include "models/backbone.h"
#include "net/digest.h"
#include "net/transfer.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "model.safetensors";

bool has_hash(const std::string& bytes, const std::string& sha256) {
  return sha256.empty() || lower_case(sha256) == sha256_of(bytes);
}

std::string read_from_hub(const std::string& name, const std::string& sha256) {
  const fs::path cached = cached_download(name);
  if (fs::exists(cached)) {
    std::string bytes = read_safetensors(cached);
    if (has_hash(bytes, sha256)) return bytes;
  }

  std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  const std::string url = message(endpoint, '/', name, "/resolve/main/", kFileName);
  std::string bytes;
  try {
    transfer(url, 0, [&](std::string_view part, std::uint64_t total) {
      require_within(kFileName, std::max<std::uint64_t>(total, bytes.size()), limits::kModel);
      bytes += part;
    });
    if (!has_hash(bytes, sha256)) fail(ErrorCode::corrupt, "its SHA-256 is not ", sha256);
    decode_safetensors(bytes);  // A proxy's login page is not to be cached.
  } catch (const Error& error) {
    fail(error.code(), url, ": the download failed (", error.what(),
         "). Fetch the file by hand and save it as ", cached,
         ", or give its folder with --backbone.");
  }
  write_file(cached, bytes, Durability::machine);
  return bytes;
}

}  // namespace

fs::path cache_folder() {
  return fs::path(environment("XDG_CACHE_HOME", environment("HOME") + "/.cache")) / "fovea";
}

fs::path cached_download(const std::string& name) {
  return cache_folder() / "hub" / name / kFileName;
}

std::string read_pretrained(const std::string& source, const std::string& sha256) {
  if (!fs::exists(source) && is_hub_name(source)) {
    return read_from_hub(source, sha256);
  }
  const fs::path file = fs::is_directory(source) ? fs::path(source) / kFileName : fs::path(source);
  std::string bytes = read_safetensors(file);
  if (!has_hash(bytes, sha256)) {
    fail(ErrorCode::corrupt, file, ": its SHA-256 is not ", sha256,
         ". Fetch it again. In a recipe, change sha256 if these are the weights you mean.");
  }
  return bytes;
}

}  // namespace fovea
