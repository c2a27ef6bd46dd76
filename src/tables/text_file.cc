#include "tables/text_file.h"

#include <utility>

#include <algorithm>
#include <cstdint>
#include "base/fail.h"
#include "io/files.h"
#include "io/json.h"
#include "tables/glib_module.h"

namespace fovea {
namespace {

// Most names are, and then GLib need not be loaded.
bool is_ascii(std::string_view text) {
  std::int8_t least = 1;
  for (const char byte : text) least = std::min(least, static_cast<std::int8_t>(byte));
  return least > 0;
}

}  // namespace

std::string decode_text(const std::string& source, std::string bytes, Encoding encoding) {
  constexpr std::string_view kUtf8Bom = "\xEF\xBB\xBF";
  if (bytes.starts_with(kUtf8Bom)) encoding.name = "UTF-8";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) encoding.name = "UTF-16";
  if (encoding.name.empty() || (encoding.name == "UTF-8" && is_ascii(bytes))) return bytes;

  gsize read = 0;
  gsize written = 0;
  gchar* converted = glib().g_convert(bytes.data(), std::ssize(bytes), "UTF-8",
                                      encoding.name.c_str(), &read, &written, nullptr);
  std::optional<std::string> text = take_string(converted, written);
  if (!text || read < bytes.size()) {
    const auto line = 1 + std::ranges::count(std::string_view(bytes).substr(0, read), '\n');
    fail(ErrorCode::corrupt, source, ':', line, ": cannot be read as ", encoding.name, ". ",
         encoding.remedy);
  }
  bytes = std::move(*text);
  if (bytes.starts_with(kUtf8Bom)) bytes.erase(0, kUtf8Bom.size());
  return bytes;
}

TextFile TextFile::read(const std::filesystem::path& path, const limits::File& limit,
                        const Encoding& encoding) {
  std::string content = decode_text(path, read_file(path, limit), encoding);
  if (content.contains('\0'))
    fail(ErrorCode::unsupported_format, path, ": is not text. ", encoding.remedy);
  return {path, std::move(content)};
}

bool is_utf8(std::string_view text) {
  return is_ascii(text) || glib().g_utf8_validate_len(text.data(), text.size(), nullptr) != 0;
}

std::string normalise_unicode(const std::string& text) {
  if (is_ascii(text)) return text;
  return take_string(glib().g_utf8_normalize(text.c_str(), -1, G_NORMALIZE_NFC)).value_or(text);
}

nlohmann::json TextFile::json() const {
  try {
    return parse_json(content);
  } catch (const Error& error) {
    fail(error.code(), path, ": ", error.what(), ". Check that it is the right file.");
  }
}

}  // namespace fovea
