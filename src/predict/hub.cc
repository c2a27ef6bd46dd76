#include "predict/hub.h"

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <limits>
#include <map>
#include <tuple>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "io/crc.h"
#include "io/files.h"
#include "io/json.h"
#include "io/safetensors.h"
#include "model/pretrained.h"
#include "net/digest.h"
#include "net/hub_client.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFileName = "model.safetensors";

// The backbones that the recipes name. All were trained with ImageNet's mean and deviation.
const std::map<std::string, std::string>& pinned_commits() {
  static const std::map<std::string, std::string> commits = {
      {"facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"},
      {"timm/mobilenetv3_large_100.ra_in1k", "96f46a1c52932f27492dff66c72378eb99b443a7"},
      {"timm/mobilenetv4_conv_small.e2400_r224_in1k", "331fb803779522b685cf942e15f914fb6741c1eb"},
      {"timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf"},
      {"timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef"},
      {"timm/vgg16.tv_in1k", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f"}};
  return commits;
}

bool is_on_hub(const std::string& source) { return is_hub_name(source) && !fs::exists(source); }

// In the order to try them. A mirror may have only the main branch.
std::vector<HubFile> list_revisions(const std::string& name) {
  if (const std::size_t at = name.find('@'); at != std::string::npos)
    return {{name.substr(0, at), name.substr(at + 1), kFileName}};
  if (!is_known_backbone(name)) return {{name, "main", kFileName}};
  return {{name, pinned_commits().at(name), kFileName}, {name, "main", kFileName}};
}

// For a copy that was fetched by hand, or from a server that names no commit.
fs::path manual_copy(const std::string& name) { return cache_folder() / "hub" / name / kFileName; }

// With a hash to tell the right one by, any revision may do.
std::vector<fs::path> cached_copies(const std::string& name, bool of_any_revision) {
  std::vector<fs::path> files;
  for (const HubFile& file : list_revisions(name)) files.push_back(file.cached_path());
  files.push_back(manual_copy(name));
  if (of_any_revision) {
    for (const fs::path& file : list_revisions(name).front().all_cached()) {
      if (!std::ranges::contains(files, file)) files.push_back(file);
    }
  }
  std::erase_if(files, [](const fs::path& file) {
    std::error_code forbidden;
    return !fs::is_regular_file(file, forbidden);
  });
  return files;
}

// The JSON file `name` that comes with the weights of `source`, or null if they have none.
nlohmann::json read_settings(const std::string& source, const std::string& name) {
  fs::path weights = source;
  if (is_on_hub(source)) {
    const std::vector<fs::path> copies = cached_copies(source, true);
    weights = copies.empty() ? manual_copy(source) : copies.front();
  }
  if (fs::is_directory(weights)) weights /= kFileName;
  if (weights.filename() != kFileName) return {};  // Its folder may hold another model's settings.
  const auto parse = [](const fs::path& file) {
    return parse_json(read_file(file, limits::kSettings));
  };
  const fs::path beside = weights.parent_path() / name;
  if (fs::exists(beside)) return parse(beside);
  if (!is_on_hub(source)) return {};

  HubFile file = list_revisions(source).back();
  file.name = name;
  if (weights != manual_copy(source))
    file.revision = weights.parent_path().filename();  // Their commit.
  try {
    return parse(file.download(
        beside, {limits::kSettings, [&](const fs::path& whole, const Headers&) { parse(whole); }}));
  } catch (const Error& error) {
    if (error.code() == ErrorCode::not_found) return {};
    throw;
  }
}

// The hub gives a large file's SHA-256 as its linked ETag.
void verify_weights(std::string_view bytes, std::string sha256, const Headers& headers) {
  if (const auto linked = headers.find("x-linked-etag");
      sha256.empty() && linked != headers.end()) {
    constexpr std::size_t kQuotedDigits = 66;
    if (linked->second.size() == kQuotedDigits)
      sha256 = linked->second.substr(1, kQuotedDigits - 2);
  }
  if (!sha256.empty() && lower_case(sha256) != sha256_hex(bytes))
    fail(ErrorCode::corrupt, "its SHA-256 is not ", sha256);
  // A proxy's login page is not to be cached.
  decode_safetensors(bytes, std::numeric_limits<int>::max(), [](const auto&) { return false; });
}

// A file is hashed once. An empty file in the cache then says so, for as long as its size and times
// stay. One that has only just changed could change again within a tick of the file system's clock.
std::optional<FileBytes> read_if_it_has_hash(const fs::path& file, const std::string& sha256) {
  const FileState state(file);
  require_within(file, limits::kModel);
  FileBytes bytes(file);
  if (sha256.empty()) return bytes;
  const fs::path receipt =
      cache_folder() / "verified" /
      message(crc64(message(lower_case(sha256), fs::absolute(file), ' ', state.bytes, ' ',
                            state.modified.count(), ' ', state.changed.count())));
  const bool is_settled =
      FileState(file) == state &&
      std::chrono::system_clock::now().time_since_epoch() > state.changed + std::chrono::seconds(2);
  if (std::error_code forbidden; is_settled && fs::exists(receipt, forbidden)) return bytes;
  if (lower_case(sha256) != sha256_hex(bytes.view())) return std::nullopt;
  try {
    if (is_settled) write_file(receipt, "");
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a cache may be read-only.
  }
  return bytes;
}

FileBytes read_from_hub(const std::string& name, const std::string& sha256) {
  for (const fs::path& file : cached_copies(name, !sha256.empty())) {
    if (std::optional<FileBytes> bytes = read_if_it_has_hash(file, sha256))
      return std::move(*bytes);
  }
  FileBytes bytes{std::string_view()};  // It stays mapped when the file is renamed.
  const auto verify = [&](const fs::path& whole, const Headers& headers) {
    bytes = FileBytes(whole);
    verify_weights(bytes.view(), sha256, headers);
  };
  const std::vector<HubFile> revisions = list_revisions(name);
  for (const HubFile& file : revisions) {
    try {
      std::ignore = file.download(manual_copy(name), {limits::kModel, verify});
      break;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::disk_full) throw;
      if (error.code() == ErrorCode::not_found && &file != &revisions.back()) continue;
      fail(error.code(), file.url(), ": the download failed (", error.what(),
           "). A private or gated model needs HF_TOKEN. Or fetch the file by hand and save it as ",
           manual_copy(name), ", or give its folder as ", option("backbone"), '.');
    }
  }
  return bytes;
}

}  // namespace

fs::path cache_folder() { return user_cache_folder() / "fovea"; }

bool is_known_backbone(const std::string& name) { return pinned_commits().contains(name); }

bool is_downloaded(const std::string& name) { return !cached_copies(name, true).empty(); }

std::string as_local_path(const std::string& path) {
  return is_hub_name(path) ? "./" + path : path;
}

FileBytes read_pretrained(const std::string& source, const std::string& sha256) {
  if (is_on_hub(source)) return read_from_hub(source, sha256);
  const fs::path file = fs::is_directory(source) ? fs::path(source) / kFileName : fs::path(source);
  std::optional<FileBytes> bytes = read_if_it_has_hash(file, sha256);
  if (!bytes) {
    fail(ErrorCode::corrupt, file, ": its SHA-256 is not ", sha256,
         ". Fetch it again. In a recipe, change sha256 if these are the weights you mean.");
  }
  return std::move(*bytes);
}

std::optional<Normalisation> read_normalisation(const std::string& source) {
  InputStage input;
  if (is_known_backbone(source)) return {{input.mean, input.deviation}};  // With no network.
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
    refuse(ErrorCode::corrupt, describe_json_error(error));
  }
  return {{input.mean, input.deviation}};
}

}  // namespace fovea
