#include "data/text_file.h"

#include <glib.h>

#include <utility>

#include "core/fail.h"
#include "core/files.h"
#include "core/json.h"

namespace fovea {
namespace {

constexpr const char* kSaveAsUtf8 =
    "Save the file as text in UTF-8, which a spreadsheet calls \"CSV UTF-8\".";

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

void require_text(const std::filesystem::path& path, std::string_view content) {
  if (content.find('\0') == std::string_view::npos) return;
  fail(ErrorCode::unsupported_format, path, ": is not text. ", kSaveAsUtf8);
}

}  // namespace

std::string decoded(const std::filesystem::path& name, std::string bytes) {
  if (is_utf16(bytes)) {
    gsize length = 0;
    g_autofree const gchar* utf8 =
        g_convert(bytes.data(), std::ssize(bytes), "UTF-8", "UTF-16", nullptr, &length, nullptr);
    if (utf8 == nullptr)
      fail(ErrorCode::corrupt, name, ": its UTF-16 is cut off or damaged. Export it again.");
    bytes.assign(utf8, length);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

TextFile TextFile::read(const std::filesystem::path& path, const limits::File& limit) {
  require_within(path, limit);
  // A video that was given by mistake is not read to its end.
  if (const std::string head = read_file(path, 4096); !is_utf16(head)) require_text(path, head);
  std::string content = decoded(path, read_file(path));
  require_text(path, content);
  return {path, std::move(content)};
}

std::string encoding_remedy(std::string_view text) {
  if (g_utf8_validate_len(text.data(), text.size(), nullptr) != 0) return {};
  return message(" Its accents are not in UTF-8. ", kSaveAsUtf8);
}

std::string composed(const std::string& text) {
  g_autofree const gchar* own = g_utf8_normalize(text.c_str(), -1, G_NORMALIZE_NFC);
  return own != nullptr ? own : text;
}

nlohmann::json TextFile::json() const {
  try {
    return parse_json(content);
  } catch (const Error& error) {
    fail(error.code(), path, ": ", error.what(), ". Check that it is the right file.");
  }
}

}  // namespace fovea
