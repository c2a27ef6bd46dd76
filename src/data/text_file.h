#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "core/limits.h"

namespace fovea {

struct TextFile {
  std::filesystem::path path;
  std::string content;  // With no BOM.

  // UTF-8, or UTF-16 with a BOM. Throws Error for anything that is not text.
  static TextFile read(const std::filesystem::path& path,
                       const limits::File& limit = limits::kTable);

  [[nodiscard]] nlohmann::json json() const;  // As parse_json(), whose Error then names the file.
};

// Without a BOM, and in UTF-8 if that said UTF-16. Other bytes stay as they are.
std::string decoded(const std::filesystem::path& name, std::string bytes);

// For the end of a message about `text` from a file: empty, unless its encoding is the cause.
std::string encoding_remedy(std::string_view text);

// With each accent and its letter as one character. macOS keeps them apart in files' names.
std::string composed(const std::string& text);

}  // namespace fovea
