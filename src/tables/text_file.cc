#include "tables/text_file.h"

#include <glib.h>

#include <utility>

#include "base/fail.h"
#include "io/files.h"
#include "io/json.h"

namespace fovea {
namespace {

constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

void require_text(const std::filesystem::path& path, std::string_view content) {
  if (content.find('\0') == std::string_view::npos) return;
  fail(ErrorCode::unsupported_format, path, ": is not text. ", kSaveAsUtf8);
}

}  // namespace

std::string decoded(const std::filesystem::path& name, std::string bytes, std::string encoding) {
  if (is_utf16(bytes)) encoding = "UTF-16";
  if (!encoding.empty() && !bytes.starts_with(kUtf8Bom)) {
    gsize length = 0;
    g_autoptr(GError) error = nullptr;
    g_autofree const gchar* utf8 = g_convert(bytes.data(), std::ssize(bytes), "UTF-8",
                                             encoding.c_str(), nullptr, &length, &error);
    if (utf8 == nullptr) {
      fail(ErrorCode::corrupt, name, ": cannot be read as ", encoding, " (", error->message,
           "). Check its encoding, or export it again.");
    }
    bytes.assign(utf8, length);
  }
  if (bytes.starts_with(kUtf8Bom)) bytes.erase(0, kUtf8Bom.size());
  return bytes;
}

TextFile TextFile::read(const std::filesystem::path& path, const limits::File& limit,
                        const std::string& encoding) {
  require_within(path, limit);
  // A video that was given by mistake is not read to its end.
  if (const std::string head = read_file(path, 4096); !is_utf16(head) && encoding.empty())
    require_text(path, head);
  std::string content = decoded(path, read_file(path), encoding);
  require_text(path, content);
  return {path, std::move(content)};
}

bool is_utf8(std::string_view text) {
  return g_utf8_validate_len(text.data(), text.size(), nullptr) != 0;
}

std::string encoding_remedy(std::string_view text, std::string_view remedy) {
  if (is_utf8(text)) return {};
  return message(" Its accents are not in UTF-8. ", remedy);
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
