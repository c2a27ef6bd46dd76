// The files that an import is given.
#pragma once

#include <filesystem>
#include <vector>

namespace fovea {

// A file to import from.
struct SourceFile {
  std::filesystem::path path;
  bool named;  // By the user, and not just found in a folder or an archive.
};

using Sources = std::vector<SourceFile>;

}  // namespace fovea
