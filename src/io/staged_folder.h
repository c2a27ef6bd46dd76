// Atomic creation of a whole folder.
#pragma once

#include <filesystem>

#include "io/partial.h"

namespace fovea {

// A folder that is built under a hidden name, so that it appears whole or not at all.
class StagedFolder {
 public:
  // Throws Error if `target` exists, unless it is an empty folder.
  explicit StagedFolder(const std::filesystem::path& target);

  [[nodiscard]] std::filesystem::path content() const { return hidden_.path() / "content"; }
  // For what is needed only meanwhile. It is on the target's disk, where there is likely room.
  [[nodiscard]] std::filesystem::path scratch() const { return hidden_.path() / "scratch"; }
  void publish() const;  // Once all of it is on the disk.

 private:
  std::filesystem::path target_;
  Partial hidden_;
};

void require_new_folder(const std::filesystem::path& folder);

// `folder` as an absolute path whose last part is its name.
std::filesystem::path canonical_folder(const std::filesystem::path& folder);

}  // namespace fovea
