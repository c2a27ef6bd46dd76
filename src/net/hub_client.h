// A client of the Hugging Face hub. It shares the cache of huggingface_hub, and obeys its
// variables: see docs/training.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "net/download.h"

namespace fovea {

struct HubFile {
  std::string repository;  // OWNER/MODEL
  std::string revision;    // A commit, a branch or a tag.
  std::string name;

  [[nodiscard]] std::string url() const;
  // Where the cache would have it. Empty for a branch or a tag whose commit it does not know.
  [[nodiscard]] std::filesystem::path cached_path() const;
  // Of every revision that the cache has.
  [[nodiscard]] std::vector<std::filesystem::path> all_cached() const;

  // Into the cache, or to `elsewhere` if the server names no commit, as a plain mirror may not.
  // Returns where. Throws Error with the cause alone, and then leaves no file.
  [[nodiscard]] std::filesystem::path download(const std::filesystem::path& elsewhere,
                                               const DownloadOptions& options) const;
};

std::filesystem::path user_cache_folder();  // XDG_CACHE_HOME, or ~/.cache.

}  // namespace fovea
