// Text files, decoded to UTF-8.
#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "base/limits.h"

namespace fovea {

// What a text with no BOM is in.
struct Encoding {
  // As iconv knows it. Empty to keep the bytes, for a list of files: their names need not be text.
  std::string name = "UTF-8";
  std::string remedy = "Save the file as text in UTF-8, which a spreadsheet calls \"CSV UTF-8\".";
};

// UTF-8 with no BOM. Throws Error, with `source` and the line, for bytes that are not in the
// encoding.
std::string decode_text(const std::string& source, std::string bytes, Encoding encoding = {});

struct TextFile {
  std::filesystem::path path;
  std::string content;

  // Throws Error for anything that is not text.
  static TextFile read(const std::filesystem::path& path,
                       const limits::File& limit = limits::kTable, const Encoding& encoding = {});

  [[nodiscard]] nlohmann::json json() const;  // As parse_json(), whose Error then names the file.
};

bool is_utf8(std::string_view text);

// To NFC, with each accent and its letter as one character. macOS keeps them apart in files' names.
std::string normalise_unicode(const std::string& text);

}  // namespace fovea
