#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "base/limits.h"

namespace fovea {

struct TextFile {
  std::filesystem::path path;
  std::string content;  // With no BOM.

  // UTF-8, or what a BOM or else `encoding` names. Throws Error for anything that is not text.
  static TextFile read(const std::filesystem::path& path,
                       const limits::File& limit = limits::kTable,
                       const std::string& encoding = {});

  [[nodiscard]] nlohmann::json json() const;  // As parse_json(), whose Error then names the file.
};

// Without a BOM, and in UTF-8 if that or `encoding` names another. Other bytes stay as they are.
std::string decoded(const std::filesystem::path& name, std::string bytes,
                    std::string encoding = {});

inline constexpr std::string_view kSaveAsUtf8 =
    "Save the file as text in UTF-8, which a spreadsheet calls \"CSV UTF-8\".";
inline constexpr std::string_view kNameEncoding =
    "Name the file's encoding, as in --encoding windows-1252.";

bool is_utf8(std::string_view text);

// For the end of a message about `text` from a file: empty, unless its encoding is the cause.
std::string encoding_remedy(std::string_view text, std::string_view remedy = kSaveAsUtf8);

// With each accent and its letter as one character. macOS keeps them apart in files' names.
std::string composed(const std::string& text);

}  // namespace fovea
