#pragma once

#include <filesystem>
#include <string>

namespace fovea {

struct TextFile {
  std::filesystem::path path;
  std::string content;  // With no BOM.

  // UTF-8, or UTF-16 with a BOM. Throws Error for anything that is not text.
  static TextFile read(const std::filesystem::path& path);
};

}  // namespace fovea
