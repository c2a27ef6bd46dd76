#include "data/text_file.h"

#include <glib.h>

#include <memory>

#include "core/fail.h"
#include "core/files.h"

namespace fovea {

TextFile TextFile::read(const std::filesystem::path& path) {
  std::string content = read_file(path);
  if (content.starts_with("\xFF\xFE") || content.starts_with("\xFE\xFF")) {
    gsize length = 0;
    const std::unique_ptr<gchar, decltype(&g_free)> utf8(
        g_convert(content.data(), std::ssize(content), "UTF-8", "UTF-16", nullptr, &length,
                  nullptr),
        &g_free);
    if (!utf8)
      fail(ErrorCode::corrupt, path, ": its UTF-16 is cut off or damaged. Export it again.");
    content.assign(utf8.get(), length);
  }
  if (content.starts_with("\xEF\xBB\xBF")) content.erase(0, 3);
  if (content.find('\0') != std::string::npos) {
    fail(ErrorCode::unsupported_format, path, ": is not text. Save it as \"CSV UTF-8\".");
  }
  return {path, std::move(content)};
}

}  // namespace fovea
