#include "models/hub.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <limits>

#include "core/fail.h"
#include "core/files.h"
#include "core/json.h"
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

std::string hub_url(const std::string& model, const std::string& file) {
  std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  return message(endpoint, '/', model, "/resolve/main/", file);
}

std::string download(const std::string& url, const limits::File& limit) {
  std::string bytes;
  transfer(url, 0, [&](std::string_view part, std::uint64_t total) {
    require_within(url.substr(url.rfind('/') + 1), std::max<std::uint64_t>(total, bytes.size()),
                   limit);
    bytes.reserve(total);
    bytes += part;
  });
  return bytes;
}

// The JSON file `name` that comes with the weights of `source`, or null if they have none.
nlohmann::json read_settings(const std::string& source, const std::string& name) {
  const bool is_on_hub = !fs::exists(source) && is_hub_name(source);
  fs::path weights = is_on_hub ? cached_download(source) : fs::path(source);
  if (fs::is_directory(weights)) weights /= kFileName;
  if (weights.filename() != kFileName) return {};  // Its folder may hold another model's settings.
  const fs::path file = weights.parent_path() / name;
  if (fs::exists(file)) return parse_json(read_file(file, limits::kSettings));
  if (!is_on_hub) return {};
  try {
    const std::string text = download(hub_url(source, name), limits::kSettings);
    nlohmann::json settings = parse_json(text);
    write_file(file, text);
    return settings;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::not_found) return {};
    throw;
  }
}

std::string read_from_hub(const std::string& name, const std::string& sha256) {
  const fs::path cached = cached_download(name);
  if (fs::exists(cached)) {
    std::string bytes = read_safetensors(cached);
    if (has_hash(bytes, sha256)) return bytes;
  }

  const std::string url = hub_url(name, kFileName);
  std::string bytes;
  try {
    bytes = download(url, limits::kModel);
    if (!has_hash(bytes, sha256)) fail(ErrorCode::corrupt, "its SHA-256 is not ", sha256);
    // A proxy's login page is not to be cached.
    decode_safetensors(bytes, std::numeric_limits<int>::max(), [](const auto&) { return false; });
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

std::optional<Normalisation> read_normalisation(const std::string& source) {
  // These are known, so that a cached copy needs no network.
  constexpr auto kOnImageNet = std::to_array<std::string_view>(
      {"facebook/dinov2-small", "timm/mobilenetv3_large_100.ra_in1k", "timm/resnet18.a1_in1k",
       "timm/resnet50.a1_in1k", "timm/vgg16.tv_in1k"});
  InputStage input;
  if (std::ranges::count(kOnImageNet, source) > 0) return {{input.mean, input.deviation}};
  const auto refuse = [&](ErrorCode code, std::string_view cause) {
    fail(code, source, ": its normalisation cannot be read (", cause,
         "). Give mean and deviation in the recipe's [input].");
  };
  try {
    if (const nlohmann::json timm = read_settings(source, "config.json");
        timm.contains("pretrained_cfg")) {
      input.mean = timm.at("pretrained_cfg").at("mean");
      input.deviation = timm.at("pretrained_cfg").at("std");
    } else if (const nlohmann::json transformers =
                   read_settings(source, "preprocessor_config.json");
               transformers.contains("image_mean")) {
      input.mean = transformers.at("image_mean");
      input.deviation = transformers.at("image_std");
    } else {
      return {};
    }
    input.validate();
  } catch (const Error& error) {
    refuse(error.code(), error.what());
  } catch (const nlohmann::json::exception& error) {
    refuse(ErrorCode::corrupt, cause_of(error));
  }
  return {{input.mean, input.deviation}};
}

}  // namespace fovea
