#include "data/text_file.h"

#include <glib.h>

#include <memory>

#include "core/fail.h"
#include "core/files.h"
#include "core/json.h"

namespace fovea {
namespace {

using Owned = std::unique_ptr<gchar, decltype(&g_free)>;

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

TextFile TextFile::read(const std::filesystem::path& path, const limits::File& limit) {
  require_within(path, limit);
  // A video that was given by mistake is not read to its end.
  if (const std::string head = read_file(path, 4096); !is_utf16(head)) require_text(path, head);
  std::string content = read_file(path);
  if (is_utf16(content)) {
    gsize length = 0;
    const Owned utf8(g_convert(content.data(), std::ssize(content), "UTF-8", "UTF-16", nullptr,
                               &length, nullptr),
                     &g_free);
    if (!utf8)
      fail(ErrorCode::corrupt, path, ": its UTF-16 is cut off or damaged. Export it again.");
    content.assign(utf8.get(), length);
  }
  if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
  require_text(path, content);
  return {path, std::move(content)};
}

std::string encoding_remedy(std::string_view text) {
  if (g_utf8_validate_len(text.data(), text.size(), nullptr) != 0) return {};
  return message(" Its accents are not in UTF-8. ", kSaveAsUtf8);
}

std::string composed(const std::string& text) {
  const Owned own(g_utf8_normalize(text.c_str(), -1, G_NORMALIZE_NFC), &g_free);
  return own ? own.get() : text;
}

nlohmann::json TextFile::json() const {
  try {
    return parse_json(content);
  } catch (const Error& error) {
    fail(error.code(), path, ": ", error.what(), ". Check that it is the right file.");
  }
}

}  // namespace fovea
